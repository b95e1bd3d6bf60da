import os
from statistics import fmean

import pytest
import yaml

from legal_nlp.cli import main
from legal_nlp.data import cjrc
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.data.downloads import fetch
from legal_nlp.errors import UserError
from legal_nlp.tables.render.plots import draw
from legal_nlp.tables.reproduce import dry_run, reproduce, requirements
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from tests.support import SMALL, STACK, load


def spec(tmp_path, **rows):
    cells = [{"row": row, "column": "validation/f1"} for row in rows]
    content = {
        "title": "Mine",
        "panels": [{"title": "F1", "metrics": ["f1"]}],
        "rows": [{"name": name, "overrides": overrides} for name, overrides in rows.items()],
        "claims": [{"text": "The last beats the first", "higher": cells[-1], "lower": cells[0]}],
    }
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content))
    return tmp_path / "mine.yaml"


def written_at(runs):
    return {path: path.stat().st_mtime_ns for path in (runs / "steps").rglob("*")}


def test_the_fgm_table_is_its_runs_scores_and_trains_each_once(runs):
    overrides = [*SMALL, "seed=0,1"]
    assert [state for *_, state in dry_run("cjrc-fgm", overrides)] == ["pending"] * (3 + 12)
    assert not runs.exists()
    table = reproduce("cjrc-fgm", overrides)
    before, folder = written_at(runs), runs / "tables/cjrc-fgm/demo"
    assert {path.name for path in folder.iterdir()} - {"steps.json"} == {
        "report.html",
        "table.json",
        "table.md",
        "table.csv",
        "table.tex",
    }
    stored = load(folder / "table.json")
    for row, callbacks in zip(stored["rows"], ["none", "fgm"], strict=True):
        config = [*SMALL, *STACK, "trainer.max_epochs=4", "test=true", f"callbacks={callbacks}"]
        alone = [train(compose([*config, f"seed={seed}"])) for seed in (0, 1)]
        means = {column: fmean(run.scores[column] for run in alone) for column in row["metrics"]}
        assert {column: cell["mean"] for column, cell in row["metrics"].items()} == pytest.approx(means)
        assert (row["status"], "test/f1/span" in means) == ("done", True)
    assert [claim["verdict"] for claim in stored["claims"]] == ["untested"] * 5
    assert "gives no verdict" in (folder / "table.md").read_text(encoding="utf-8")
    assert reproduce("cjrc-fgm", overrides) == table
    assert written_at(runs) == before
    assert {state for *_, state in dry_run("cjrc-fgm", overrides)} == {"reused"}


@pytest.mark.slow
def test_no_launcher_changes_a_number_and_rows_that_differ_in_decoding_share_a_fit(tmp_path):
    path, found = spec(tmp_path, long=[], same=[], short=["model.max_answer_length=1"]), []
    for name, more in {"basic": [], "submitit_local": [], "joblib": ["hydra.launcher.n_jobs=2"]}.items():
        rows = reproduce(
            path, [*SMALL, "threads=1", f"hydra/launcher={name}", *more, f"paths.runs={tmp_path / name}"]
        ).rows
        found.append([row.metrics for row in rows])
        steps = sorted((tmp_path / name / "steps").iterdir())
        assert [step.name.split("-")[1] for step in steps] == ["fit", "validation", "validation"]
    assert found[0] == found[1] == found[2]
    assert all(found[0])


def test_a_failed_row_shows_no_number_and_the_others_finish(tmp_path):
    table = reproduce(spec(tmp_path, broken=["model.max_length=600"], twin=["model.max_length=600"], fine=[]), SMALL)
    assert [(row.status, bool(row.metrics)) for row in table.rows] == [*[("failed", False)] * 2, ("done", True)]
    assert "takes 512 tokens" in table.rows[1].reason
    assert (table.succeeded, table.claims[0].verdict) == (False, "untested")


def test_an_unavailable_encoder_fails_no_table(tmp_path):
    path = spec(tmp_path, tiny=["encoder.width=16"], big=["encoder=bert_base_chinese", "encoder.name=fictional/none"])
    table = reproduce(path, [override for override in SMALL if not override.startswith("encoder")])
    assert ([row.status for row in table.rows], table.succeeded) == (["done", "unavailable"], True)
    assert "http" not in table.rows[1].reason


def test_without_its_data_a_table_says_how_to_get_it_and_names_no_path(tmp_path):
    table = reproduce("cjrc-fgm", ["profile=cpu"])
    assert not table.succeeded
    assert all("data fetch cjrc" in row.reason and str(tmp_path) not in row.reason for row in table.rows)


def test_on_files_a_table_with_one_seed_gives_no_verdict_and_lists_how_it_differs_from_the_paper(tmp_path):
    for name, split in {"dev": "train", "test": "test"}.items():
        cjrc.write(tmp_path / f"data/cjrc/{name}_ground_truth.json", demo.judgments(split, 10))
    small = [override for override in SMALL if not override.startswith("data")]
    table = reproduce("cjrc-augmentation", ["profile=cpu", "encoder=tiny", "data.drop_overlap=false", *small, "seed=0"])
    assert all(claim.reason == "under 3 seeds" and claim.interval for claim in table.claims)
    assert "model.match_embedding: true here, false there" in table.differences


def test_the_data_table_counts_each_split(tmp_path):
    files = dict(zip(demo.SIZES, fetch("demo", tmp_path), strict=True))
    for row in reproduce("cjrc-data").rows:
        questions = [q for case in load(files[row.name])["data"] for q in case["paragraphs"][0]["qas"]]
        answers = [question["answers"][0]["text"] for question in questions]
        expected = [len(answers) // 6, len(answers), answers.count(""), answers.count("YES") + answers.count("NO")]
        assert [cell.mean for cell in row.metrics.values()] == expected


@pytest.mark.parametrize(
    ("override", "message"), [("callbacks=fgm", "set callbacks themselves"), ("optimizer.lr=1,2", "Give one value")]
)
def test_an_override_that_would_blur_the_rows_is_refused(override, message):
    with pytest.raises(UserError, match=message):
        reproduce("cjrc-fgm", [override])


@pytest.mark.slow
def test_the_papers_tables_run_and_share_their_steps(runs):
    small = [*SMALL, "data.test=6"]  # the fewest with every kind of answer
    small.append("trainer.max_epochs=2")  # in place of the longer fits of the default table
    tables = {name: reproduce(f"cjrc-{name}", small) for name in ("augmentation", "pretraining", "fgm")}
    assert len(list(runs.glob("steps/*-fit-*"))) == 2 + 1 + 10 + 1  # upstream, plain, figure 3's, FGM
    tables |= {name: reproduce(f"cjrc-{name}", small) for name in ("noise", "comparison")}
    assert len(list(runs.glob("steps/*-fit-*"))) == 14 + 2  # BiDAF and span-only
    assert all(table.succeeded for table in tables.values())
    unmeasured = [claim for table in tables.values() for claim in table.claims if not claim.interval]
    assert unmeasured == [tables["comparison"].claims[1]]  # it needs a row whose encoder the demo lacks
    assert [bool(row.generated) for row in tables["augmentation"].rows] == [False, True]
    absent = [row for row in tables["comparison"].rows if row.status != "done"]
    assert [(row.status, row.metrics, row.published["test/paper_f1"]) for row in absent] == [
        ("unavailable", {}, figure) for figure in (75.4, 75.8, 79.0)
    ]
    assert list(runs.glob("tables/cjrc-pretraining/demo*/figure-3.svg"))


@pytest.mark.slow
def test_transformer_gs_tables_run_and_share_their_steps(runs):
    names = ("comparison", "fusion", "ensemble", "modules", "depth")
    tables = {name: reproduce(f"cail2020-{name}", SMALL) for name in names}
    assert len(list(runs.glob("steps/*-fit-*"))) == 1 + 3 + 2 + 3 + 6 + 5  # the warm start, then each table's own
    assert all(row.status == "done" for table in tables.values() for row in table.rows)
    assert all(claim.interval for table in tables.values() for claim in table.claims)
    assert all("Tagger: rjieba." in table.notes for table in tables.values())
    for row in tables["depth"].rows:
        curve = load(runs / "steps" / row.steps[1] / "metrics.json")["validations"]
        by_epoch = [row.metrics[f"validation/support_f1/epoch_{point['epoch']}"].mean for point in curve]
        assert by_epoch == pytest.approx([point["validation/support_f1"] for point in curve], abs=1e-3)
    lines = draw(tables["depth"], tables["depth"].plots[0]).axes[0].lines
    assert [list(line.get_xdata()) for line in lines] == [[1, 2, 3, 4, 5]] * 5


def test_a_users_own_config_serves_their_table(tmp_path, capsys):
    (tmp_path / "配置/callbacks").mkdir(parents=True)
    (tmp_path / "配置/callbacks/strong.yaml").write_text("fgm: {_target_: legal_nlp.training.fgm.FGM, epsilon: 9}")
    path = spec(tmp_path, plain=[], strong=["callbacks=strong"])
    assert main(["table", str(path), "--config-dir", str(tmp_path / "配置"), *SMALL]) == 0
    assert "strong" in capsys.readouterr().out


def test_without_the_data_a_dry_run_still_lists_the_steps_and_what_they_need(capsys):
    lines = dry_run("cjrc-fgm", ["profile=paper"])
    assert [step for _, _, step, _ in lines].count("cjrc-fit") == 2 + 2 * 3
    assert "data fetch" in lines[0][3]
    assert "Encoder: hfl/chinese-roberta-wwm-ext." in requirements("cjrc-fgm", ["profile=paper"])


@pytest.mark.slow
def test_a_job_that_is_killed_fails_its_row_alone(tmp_path, runs, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    dies = ["+callbacks.dies._target_=tests.support.Dies"]
    table = reproduce(
        spec(tmp_path, killed=dies, fine=[]), [*SMALL, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    )
    assert ([row.status for row in table.rows], "was killed" in table.rows[0].reason) == (["failed", "done"], True)
    threads = load(runs / "steps" / table.rows[1].steps[0] / "provenance.json")["threads"]
    assert threads <= max(os.cpu_count() // 2, 1)  # each of the two jobs keeps to its share
