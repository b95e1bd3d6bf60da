import lzma
import re
import shutil

import pytest
from msgspec import structs

from legal_nlp.errors import UserError
from legal_nlp.files import PROJECT
from legal_nlp.tables.recorded import recorded_tables, show_recorded
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.render.terminal import print_demo_summary
from legal_nlp.tables.reproduce import _sweep_to_record, dry_run, reproduce
from legal_nlp.tables.spec import find_spec
from legal_nlp.tables.table import read_table
from tests.support import AUTO, on_machine
from tests.tables.test_reproduce import spec

SPEC = f"""
title: Mine
overrides: {AUTO}
seeds: {{demo: [0, 1]}}
panels: [{{title: F1, metrics: [f1], splits: [validation, test], subsets: [span, all]}}]
claims: [{{text: So, higher: {{row: long, column: test/f1}}, lower: {{row: short, column: test/f1}}}}]
rows:
  - {{name: long}}
  - {{name: short, overrides: [model.max_answer_length=1]}}
"""


def fits(runs):
    return len(list(runs.glob("steps/*-fit-*")))


def test_a_table_is_recorded_seed_by_seed_rebuilt_and_extended(tmp_path, runs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text(SPEC)
    reproduce("mine.yaml", ["seed=0", "precision=fp32"], record=True)
    shutil.rmtree(runs)  # the next seed is on another machine, whatever its best precision
    whole = reproduce("mine.yaml", ["seed=1"], record=True)
    assert (fits(runs), whole.seeds, whole.recorded, whole.precisions) == (
        1,
        [0, 1],
        {"long": [0], "short": [0]},
        ["fp32"],
    )
    assert "not run here: long (seeds 0)" in to_markdown(whole)
    for file in tmp_path.glob("experiments/results/mine/scores/*"):
        assert not re.search("[一-龥]", lzma.decompress(file.read_bytes()).decode())

    trained = reproduce("mine.yaml", ["precision=fp32"])
    shutil.rmtree(runs)
    stored = tmp_path / "experiments/results/mine/table.json"
    stored.write_text(re.sub(r'"mean": [\d.]+', '"mean": -1', stored.read_text()))  # so that only the scores can tell
    rebuilt = show_recorded("mine", ["profile=demo"])
    assert ([row.metrics for row in rebuilt.rows], rebuilt.claims) == (
        [r.metrics for r in trained.rows],
        trained.claims,
    )
    assert (fits(runs), read_table(runs / "tables/mine/demo/table.json")) == (0, rebuilt)

    (tmp_path / "more.yaml").write_text(SPEC + "  - {name: new, overrides: [optimizer.lr=0.01]}")
    planned = [(row, state) for row, *_, state in dry_run("more.yaml", ["seed=0"], with_recorded=True)]
    assert planned == [("long", "recorded"), ("short", "recorded"), *[("new", "pending")] * 3]
    (tmp_path / "other").mkdir()
    with pytest.raises(UserError, match="no row 'new'"):
        show_recorded(shutil.copy(tmp_path / "more.yaml", tmp_path / "other/mine.yaml"))
    more = reproduce("more.yaml", ["seed=0"], with_recorded=True)
    assert (fits(runs), [row.status for row in more.rows]) == (1, ["done"] * 3)
    with pytest.raises(UserError, match="as it is written"):
        reproduce("mine.yaml", ["optimizer.lr=0.01"], record=True)


def test_a_rule_recorded_in_another_precision_is_reused_and_mixes_nothing(tmp_path, runs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    on_machine(monkeypatch, "fp32")
    rule = f"""
title: Mine
overrides: {["experiment=summarizer", *AUTO]}
seeds: {{demo: [0]}}
panels: [{{title: ROUGE, metrics: [score]}}]
rows:
  - {{name: rule, overrides: [baseline=holding]}}
"""
    (tmp_path / "rule.yaml").write_text(rule)
    reproduce("rule.yaml", ["precision=bf16"], record=True)
    shutil.rmtree(runs)
    (tmp_path / "both.yaml").write_text(rule + "  - {name: extractor, overrides: [baseline=extract]}")
    both = reproduce("both.yaml", [], with_recorded=True)
    assert (both.recorded, both.precisions) == ({"rule": [0]}, ["fp32"])


@pytest.mark.parametrize("name", ["cjrc-data", "cjrc-pretraining", "summary-best"])
def test_a_shipped_result_is_shown_with_no_data(name):
    committed = read_table(PROJECT / "experiments/results" / name / "table.json")
    shown = show_recorded(name, ["profile=cpu"])
    assert to_markdown(structs.replace(shown, recorded={})) == to_markdown(committed)
    assert "Nothing was trained" in to_markdown(shown)


def test_a_record_is_never_passed_off_as_another_config():
    assert "cjrc-fgm" in recorded_tables()
    for override in ("profile=paper", "optimizer.lr=1"):
        with pytest.raises(UserError, match="recorded with profile=cpu"):
            show_recorded("cjrc-fgm", [override])


def test_a_seed_recorded_in_another_folder_joins_the_shipped_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert _sweep_to_record(*find_spec("cjrc-augmentation"), ["profile=cpu", "seed=3"]).seeds == [0, 1, 2, 3]


def test_a_demo_table_shows_no_published_figure_among_its_own_and_labels_the_real_result(capsys):
    real = read_table(PROJECT / "experiments/results/cjrc-fgm/table.json")
    demo = structs.replace(real, profile="demo", fictional=True, differences=[])
    assert ("87.6" in to_markdown(real), "87.6" in to_markdown(demo)) == (True, False)
    print_demo_summary(demo, real)
    own, _, recorded = capsys.readouterr().out.partition("Real data, as recorded")
    assert (own.count("Official F1"), "published" in own, "published" in recorded) == (1, False, True)
    assert "legal-nlp table cjrc-fgm profile=cpu --recorded" in recorded.splitlines()[-1]


READS_A_FILE = """
from pathlib import Path
from legal_nlp.papers.cjrc.module import CjrcReader

class Weighted(CjrcReader):
    def loss(self, batch):
        return super().loss(batch) * float(Path("weight.txt").read_text())
"""


def test_a_recorded_result_is_not_reused_once_a_file_that_its_model_read_has_changed(tmp_path, runs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "recorded_model.py").write_text(READS_A_FILE)
    (tmp_path / "weight.txt").write_text("1")
    path = spec(tmp_path, mine=[*AUTO, "trainer.max_epochs=1", "model._target_=recorded_model.Weighted"])
    reproduce(path, ["precision=fp32"], record=True)
    (scores,) = tmp_path.glob("experiments/results/mine/scores/*")
    assert str(tmp_path) not in lzma.decompress(scores.read_bytes()).decode()
    shutil.rmtree(runs)
    assert {state for *_, state in dry_run(path, with_recorded=True)} == {"recorded"}
    (tmp_path / "weight.txt").write_text("-1")
    assert {state for *_, state in dry_run(path, with_recorded=True)} == {"pending"}
