from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.nn.tokenizer import Tokenizer

TOKENIZER = Tokenizer.from_characters(["甲乙丙ab1。[]sep"])
# Unknown characters, white space, and letters whose lower case is longer (İ) or that lose an accent.
texts = st.text("甲乙丙𠮷“X İẞé\u3000\n\tab1。", max_size=30)


@given(texts)
def test_tokens_hold_every_visible_character_once_and_in_order(text):
    (tokens,) = TOKENIZER([text])
    pieces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert "".join(pieces) == "".join(text.split())


@given(texts)
def test_ids_are_those_of_the_hugging_face_tokenizer(text):
    assert TOKENIZER([text])[0].ids.tolist() == TOKENIZER.pretrained(text, add_special_tokens=False)["input_ids"]


def test_a_special_tokens_name_in_a_text_is_text():
    (tokens,) = TOKENIZER(["甲[SEP]乙"])
    assert TOKENIZER.pretrained.convert_ids_to_tokens(tokens.ids) == ["甲", "[", "s", "##e", "##p", "]", "乙"]


def test_each_of_many_texts_gets_its_own_tokens():
    counts = [*range(600), 7, 0, 599]
    assert [len(tokens) for tokens in TOKENIZER(["甲" * count for count in counts])] == counts
