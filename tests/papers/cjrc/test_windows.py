import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.cjrc import Judgment, Question
from legal_nlp.errors import UserError
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.cjrc.features import WindowFeaturizer

TOKENIZER = Tokenizer.from_characters(["甲乙丙丁ab1。"])
texts = st.text("甲乙丙𠮷“X İé\u3000\nab1。", max_size=60)


def windows_of(featurizer, text, question):
    (windows,) = featurizer.by_question([Judgment("1", text, (Question("1", question),))])
    return windows


@given(texts, texts, st.integers(9, 30), st.integers(1, 40))
def test_every_visible_character_is_in_a_window(text, question, max_length, stride):
    featurizer = WindowFeaturizer(TOKENIZER, max_length, 5, stride)
    windows = windows_of(featurizer, text, question)
    batch, covered = featurizer.collate(windows), set()
    assert batch.ids.shape[1] <= max_length
    for window, in_passage in zip(windows, batch.in_passage, strict=True):
        for position in in_passage.nonzero()[:, 0].tolist():
            covered.update(range(*window.characters(position, position)))
    assert covered == {i for i, character in enumerate(text) if not character.isspace()}


@given(st.lists(st.tuples(texts, texts.filter(str.strip)), min_size=1, max_size=3))
def test_a_batch_is_what_the_hugging_face_tokenizer_makes(pairs):
    featurizer = WindowFeaturizer(TOKENIZER, 200, 100, 50)
    batch = featurizer.collate([windows_of(featurizer, text, question)[0] for question, text in pairs])
    expected = TOKENIZER.pretrained(*map(list, zip(*pairs, strict=True)), padding=True, return_token_type_ids=True)
    assert batch.ids.tolist() == expected["input_ids"]
    assert batch.segments.tolist() == expected["token_type_ids"]
    assert batch.lengths == list(map(sum, expected["attention_mask"]))


def test_shared_tokens_are_marked_on_both_sides():
    featurizer = WindowFeaturizer(TOKENIZER, 20, 5, 5)
    assert featurizer.collate(windows_of(featurizer, "乙丙乙", "甲乙")).shared.tolist() == [[0, 0, 1, 0, 1, 0, 1, 0]]


def test_a_window_with_no_room_for_a_passage_is_refused():
    with pytest.raises(UserError, match="no room"):
        WindowFeaturizer(TOKENIZER, 35, 32, 5)
