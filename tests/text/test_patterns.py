import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.text.patterns import compile_for_search, first_characters, translator

ATOMS = ["甲", "乙", "a", r"\d", r"\s", r"\w", ".", "[甲-甴a]", "[^乙]", r"[\]^-]", "^", "$", "(?<=甲)", "(?!乙)", ""]
FORMS = ["{}{}", "{}|{}", "({}){}", "(?:{})?{}", "(?:{})*+{}", "(?:{})+?{}", "(?={}){}", "(?i:{}){}", "(?>{}){}"]
patterns = st.recursive(
    st.sampled_from(ATOMS), lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=6
)


@settings(max_examples=400)
@given(patterns)
def test_a_pattern_finds_what_re_finds(pattern):
    text = "甲乙a 1甲甲A]乙乙\n申-^２aa甲"
    own, plain = compile_for_search(pattern), re.compile(pattern)
    for bounds in [(), (3, 12)]:
        assert [m.regs for m in own.finditer(text, *bounds)] == [m.regs for m in plain.finditer(text, *bounds)]


@pytest.mark.parametrize(
    ("pattern", "first"),
    [
        ("(?<!由)(?:代理?)?审判员|[12]年", "[12代审]"),
        (r"(?:甲|)\d+", r"[\d甲]"),
        ("甲?", None),  # it matches anywhere
        ("甲|[^乙]", None),
        ("(?i)a|甲", None),
    ],
)
def test_the_first_characters_are_those_that_a_match_can_start_with(pattern, first):
    assert first_characters(pattern) == first


@given(st.text("１,^]\\甲a"))
def test_a_translator_does_what_translate_does(text):
    table = str.maketrans("^１,]\\", "a1，,^")
    assert translator(table)(text) == text.translate(table)
