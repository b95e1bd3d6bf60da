import pytest
import torch
import torch.nn.functional as F
from gensim.models import KeyedVectors

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.word2vec import Word2Vec


def vectors(encoder, text):
    ids = torch.from_numpy(encoder.tokenizer([text])[0].ids)[None]
    return encoder(ids, torch.zeros_like(ids), [ids.shape[1]])[0]


def test_trained_vectors_follow_the_seed_and_put_like_characters_together():
    texts = [
        f"{a}{b}" * 20 for first, second in (("甲乙", "借还款"), ("猫狗", "跑跳叫")) for a in first for b in second
    ]
    encoders = []
    for _ in range(2):
        torch.manual_seed(0)
        encoders.append(Word2Vec(width=8, epochs=10).build(iter(texts * 20)))
    first, like, unlike = vectors(encoders[0], "甲乙猫")
    assert first @ like > first @ unlike
    assert torch.equal(vectors(encoders[1], "猫")[0], unlike)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_file_gives_its_characters_wherever_they_stand(tmp_path, encoding):
    saved = KeyedVectors(3)
    saved.add_vectors(["甲", "书店", "乙"], [[1, 2, 4], [0, 0, 1], [3, -1, 0]])
    saved.save_word2vec_format(str(tmp_path / "vectors"))
    (tmp_path / "vectors").write_text((tmp_path / "vectors").read_text("utf-8"), encoding)
    Word2Vec(str(tmp_path / "vectors")).build([]).save(tmp_path / "encoder")
    encoder = Encoder.load(tmp_path / "encoder")
    torch.testing.assert_close(vectors(encoder, "乙甲乙"), F.layer_norm(torch.tensor(saved[["乙", "甲", "乙"]]), [3]))
    assert [p.shape for p in encoder.parameters() if p.requires_grad] == [(len(encoder.tokenizer), 3)]


@pytest.mark.parametrize(("text", "message"), [("1 2\n甲 1 二\n", "line 2"), ("甲 1 2\n乙 1 2 3", "one width")])
def test_a_bad_file_names_the_cause(tmp_path, text, message):
    with pytest.raises(UnavailableError, match="missing"):
        Word2Vec(str(tmp_path / "vectors")).checksums()
    (tmp_path / "vectors").write_text(text, "utf-8")
    with pytest.raises(UserError, match=message):
        Word2Vec(str(tmp_path / "vectors")).build([])
