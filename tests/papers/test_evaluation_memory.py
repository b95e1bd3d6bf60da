"""`evaluation_tokens` bounds the tensors that a batch is made of."""

import pytest
import torch

from legal_nlp.papers.module import TrainedModule
from tests.support import BERT_ATT, SMALL, SUMMARIZER, TRANSFORMER_G, built

LIMIT = 700
TENSORS = {
    "cjrc": (SMALL, ["ids"]),
    "transformer_g": (TRANSFORMER_G, ["ids"]),
    "bert_att": (BERT_ATT, ["in_passage"]),
    "summarizer": ([*SUMMARIZER, "first_stage=none"], ["tokens", "targets"]),
}


@pytest.mark.parametrize("paper", TENSORS)
def test_no_batch_is_larger_than_the_limit_with_its_padding_and_none_is_lost(paper, monkeypatch):
    monkeypatch.setattr(TrainedModule, "cpu_tokens", 10**6)  # as on a GPU
    overrides, names = TENSORS[paper]
    _, model, datamodule = built(*overrides, "data.validation=12", f"evaluation_tokens={LIMIT}")
    records = datamodule.corpus.split("validation")
    for whole in (True, False):
        batches = list(datamodule.evaluation_loader(records, whole))
        shared = [batch for batch in batches if whole or len(batch.completes) > 1]  # a record is never divided
        assert all(sum(torch.numel(getattr(batch, name)) for name in names) <= LIMIT for batch in shared)
        assert [record for batch in batches for record in batch.completes] == list(records)
    examples = datamodule.evaluation_examples(records)
    groups = model.prediction_batches(examples)
    assert 1 < len(groups) < len(examples) == len({id(example) for group in groups for example in group})


def test_a_larger_vocabulary_makes_a_generators_batches_smaller():
    _, model, datamodule = built(*SUMMARIZER, "first_stage=none", f"evaluation_tokens={LIMIT}")
    examples = datamodule.evaluation_examples(datamodule.corpus.split("train"))
    before, model.network.embedding.size = len(model.prediction_batches(examples)), 32_000
    assert len(model.prediction_batches(examples)) > before
