import copy
import json

import huggingface_hub
import pytest
import torch
import transformers

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.nn.encoder import Encoder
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


def test_switching_modes_on_a_gpu_asks_the_hub_for_no_kernel(folder, monkeypatch):
    encoder = Pretrained(str(folder)).build()
    monkeypatch.setattr(transformers.modeling_utils, "kernelize", lambda *_, **__: pytest.fail("it kernelized"))
    assert not encoder.eval().train().transformer.use_kernels


def test_documentation_in_a_folder_changes_no_checksum(folder):
    before = Pretrained(str(folder)).checksums()
    for name in ("README.md", "readme.txt", "LICENSE", "results.png"):
        (folder / name).write_text("fictional")
    assert Pretrained(str(folder)).checksums() == before
    (folder / "vocab.txt").write_text("[PAD]")
    assert Pretrained(str(folder)).checksums() != before


VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"原告借款元。", "被告"]
SHAPE = {"vocab_size": len(VOCABULARY), "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}


def publish(kind, folder):
    """Write a tiny encoder as Chinese ones are published: with a BERT's vocab.txt, and no other tokenizer file."""
    shape = SHAPE | {"intermediate_size": 8}
    special = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3}
    config = transformers.AutoConfig.for_model("bert" if kind.endswith(".json") else kind, **shape, **special)
    model = transformers.AutoModel.from_config(config)
    if kind.endswith(".json"):
        folder.mkdir()
        torch.save(
            {f"bert.{name}": weight for name, weight in model.state_dict().items()}, folder / "pytorch_model.bin"
        )
        (folder / kind).write_text(json.dumps(shape))
    else:
        model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n", encoding="utf-8")
    return model.eval()


@pytest.mark.parametrize("kind", ["albert", "roberta", "roformer", "bert_config.json", "config.json"])
def test_a_chinese_encoder_loads_as_it_is_published_and_again_once_saved(kind, tmp_path):
    published = publish(kind, tmp_path / "published")
    encoder = Pretrained(str(tmp_path / "published")).build()
    encoder.save(tmp_path / "saved")
    text = "被告 借款。"
    for each in (encoder, Encoder.load(tmp_path / "saved"), copy.deepcopy(encoder)):
        (tokens,) = each.tokenizer([text])
        pieces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
        assert pieces == (["被告", *"借款。"] if kind == "roformer" else [*"被告借款。"])
        assert tokens.ids.tolist() == [VOCABULARY.index(piece) if piece in VOCABULARY else 1 for piece in pieces]
        ids = torch.from_numpy(tokens.ids)[None]
        torch.testing.assert_close(each.eval()(ids, ids * 0, [len(tokens)]), published(ids).last_hidden_state)


@pytest.mark.parametrize("kind", ["albert", "modernbert", "roformer", "electra"])
def test_dropout_sets_every_rate(kind, tmp_path, caplog):
    publish(kind, tmp_path / "published")
    encoder = Pretrained(str(tmp_path / "published"), dropout=0.25).build()
    assert {module.p for module in encoder.modules() if isinstance(module, torch.nn.Dropout)} == {0.25}
    assert "does not set" not in caplog.text


def test_a_dropout_that_the_config_does_not_set_is_named(folder, monkeypatch, caplog):
    post_init = transformers.BertModel.post_init
    monkeypatch.setattr(
        transformers.BertModel, "post_init", lambda self: post_init(self) or setattr(self.embeddings.dropout, "p", 0.5)
    )
    Pretrained(str(folder), dropout=0.0).build()
    assert "keep their own rates: embeddings.dropout." in caplog.text
