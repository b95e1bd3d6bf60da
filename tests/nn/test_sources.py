import huggingface_hub
import pytest
import torch
import transformers

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.nn.sources import FromScratch, Pretrained, from_cache_or_hub


@pytest.fixture
def folder(tmp_path):
    FromScratch(width=16, layers=3).build(["甲乙丙"]).save(tmp_path / "encoder")
    return tmp_path / "encoder"


def test_the_first_layers_keep_their_weights_and_train_with_dropout(folder):
    whole = transformers.AutoModel.from_pretrained(folder, add_pooling_layer=False).state_dict()
    encoder = Pretrained(str(folder), layers=2, dropout=0.3).build()
    assert encoder.transformer.state_dict().keys() == {key for key in whole if "layer.2." not in key}
    assert all(torch.equal(value, whole[key]) for key, value in encoder.transformer.state_dict().items())
    assert {(m.p, m.training) for m in encoder.modules() if isinstance(m, torch.nn.Dropout)} == {(0.3, True)}


def test_more_layers_than_the_model_has_are_refused(folder):
    with pytest.raises(UserError, match="has 3"):
        Pretrained(str(folder), layers=4).build()


def test_weights_without_their_vocabulary_are_refused(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(UnavailableError, match="vocabulary"):
        Pretrained(str(folder)).build()


def test_a_model_that_cannot_be_had_names_the_mend():
    with pytest.raises(UnavailableError, match=r"encoder\.name=FOLDER"):
        Pretrained("fictional/no-such-encoder").build()


def test_the_hubs_client_reports_nothing_as_it_reads_its_cache(monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    agent = from_cache_or_hub(lambda _: huggingface_hub.utils.build_hf_headers()["user-agent"])
    assert "torch" not in agent
