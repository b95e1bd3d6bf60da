import pytest
import torch

from legal_nlp.cli import main
from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.tables.preflight import preflight
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.preflight import stand_ins
from legal_nlp.training.preflight.sample import POOL, draw
from tests.support import SMALL


def test_it_takes_the_largest_batch_through_each_kind_of_step_and_keeps_nothing(tmp_path, runs, monkeypatch, capsys):
    seen, loss = [], CjrcReader.loss
    monkeypatch.setattr(CjrcReader, "loss", lambda self, batch: seen.append(batch.lengths) or loss(self, batch))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert main(["table", "cjrc-fgm", *SMALL, "--preflight"]) == 0
    assert seen[0] == [max(map(max, seen))] * 16
    assert capsys.readouterr().out.count(" ready ") == 2
    assert [*tmp_path.iterdir(), *runs.iterdir(), *runs.glob("cache/preflight*")] == [runs, runs / "cache"]


def test_a_row_that_would_run_out_of_memory_or_lacks_its_data_fails_with_the_fix(monkeypatch):
    def exhausted(self, batch):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(CjrcReader, "loss", exhausted)
    plain = ["augmentation=none", "pretraining=none"]
    (report,) = preflight(["cjrc-fgm"], [*SMALL, *plain])
    assert ["Halve" in problem for problem in report.problems[:2]] == [True, True]
    (report,) = preflight(["cjrc-fgm"], ["profile=cpu", "seed=0", *plain])
    assert "data fetch cjrc" in report.problems[0]


def test_stand_ins_are_named_and_give_an_estimate_for_the_whole_data(monkeypatch):
    tiny = {
        "vocab_size": 21128,
        "hidden_size": 16,
        "num_attention_heads": 2,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
    }
    monkeypatch.setattr(stand_ins, "_SHAPES", dict.fromkeys(stand_ins._SHAPES, (stand_ins._BERT[0], tiny)))
    monkeypatch.setattr("legal_nlp.training.preflight.runner.is_downloaded", lambda name: False)
    lengths, forward = [], Encoder.forward
    monkeypatch.setattr(
        Encoder, "forward", lambda self, ids, *a, **k: lengths.append(ids.shape[1]) or forward(self, ids, *a, **k)
    )
    given = ["profile=paper", "trainer=cpu", "precision=fp32", "seed=0", "augmentation=none", "pretraining=none"]
    (tried,) = preflight(["cjrc-fgm"], given, stand_ins=True)
    assert [report.notes for report in preflight(["cjrc-data"])] == [["It counts the data, and trains nothing."]]
    assert (tried.problems, max(lengths)) == ([], 512)
    assert all(float(line[3]) > 0 for line in tried.rows.rows)
    assert [sum(word in note for note in tried.notes) for word in ("Random weights", "Fictional texts")] == [1, 1]


@pytest.mark.parametrize(
    ("paper", "module"), [("cjrc", cjrc), ("transformer_g", cail2020), ("bert_att", dureader), ("summarizer", sfzy)]
)
def test_fictional_texts_are_as_long_as_real_ones(paper, module):
    sample = stand_ins.fictional_sample(recipe_of([f"experiment={paper}", "profile=paper"]).data, module.TASK, 3, True)
    longest, usual, _ = (len(module.cases(record, {})[0].text) for record in sample.split("train"))
    assert longest > 3 * usual > 3 * 550


@pytest.mark.parametrize(
    "overrides",
    [
        "experiment=cjrc pretraining=reading",
        "experiment=transformer_g pretraining=cail2019",
        "experiment=transformer_g pretraining=cail2019_support",
        "experiment=bert_att pretraining=warm_start",
        "experiment=summarizer pretraining=copying",
    ],
)
def test_data_to_pretrain_on_has_a_stand_in(overrides):
    (fit,) = recipe_of([*overrides.split(), "profile=paper", "share_preparation=false"]).upstream[0].recipes()
    assert len(stand_ins.fictional_sample(fit.data, fit.paper.task, 3, True).split("train")) == 3


def test_a_sample_begins_with_the_longest_and_counts_them_all():
    records = [[0] * (n * 7 % 1000) for n in range(1000)]
    pool = draw(iter(records))
    assert (len(pool.records[0]), pool.split_size, len(pool.records) <= POOL + 1) == (999, 1000, True)
    assert len(set(map(len, pool.records))) == len(pool.records)
