import pytest
from gensim.models import word2vec

from legal_nlp.papers.bert_att.span_labels import SpanLabeler
from legal_nlp.tables.reproduce import dry_run
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from tests.support import BERT_ATT

VECTORS = [*BERT_ATT, "encoder=word2vec", "model.width=8", "share_preparation=true", "trainer.max_epochs=1"]


@pytest.mark.slow
def test_rows_and_seeds_share_the_vectors_and_the_span_labels(monkeypatch):
    workers, taught, fitted, write = [], [], word2vec.Word2Vec, SpanLabeler.write
    monkeypatch.setattr(word2vec, "Word2Vec", lambda *a, **k: workers.append(k["workers"]) or fitted(*a, **k))
    monkeypatch.setattr(
        SpanLabeler, "write", lambda self, asked, file: taught.append(len(asked)) or write(self, asked, file)
    )
    for more in (["seed=0"], ["seed=1"], ["baseline=passage_bidaf"]):
        train(compose([*VECTORS, "threads=2", *more]))
    assert (workers, taught.count(8)) == ([2], 1)
    train(compose([*VECTORS, "model.passage_length=100"]))
    assert (workers, taught.count(8)) == ([2], 2)


def test_shared_span_labels_train_the_same_model():
    own, shared = (train(compose([*BERT_ATT, f"share_preparation={each}"])) for each in ("false", "true"))
    assert own.folder != shared.folder
    assert (own.model / "heads.safetensors").read_bytes() == (shared.model / "heads.safetensors").read_bytes()


def test_the_paper_profile_plans_each_once():
    lines = dry_run("dureader-comparison", ["profile=paper"])
    assert sorted(row for row, _, step, _ in lines if step.endswith("preparation")) == ["datamodule", "encoder"]
