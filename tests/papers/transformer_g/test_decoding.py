import pytest

from legal_nlp.papers.transformer_g.decoding import (
    Probabilities,
    SupportDecoder,
    WindowProbabilities,
    average,
    merge_windows,
)
from tests.support import multi_hop

CASE = multi_hop(["甲借款，", "乙担保，", "甲未还。"])


def probabilities(unknown=0.0, yes=0.0, spans=None, support=None):
    kinds = {"unknown": unknown, "yes": yes, "no": 0.0, "span": 1 - unknown - yes}
    return Probabilities(kinds, spans or {(0, 1): 0.01}, support or {0: 0.9})


def test_windows_merge_under_the_documents_numbering():
    first = WindowProbabilities("q", 0, probabilities(0.9, spans={(4, 5): 0.1}, support={0: 0.8, 1: 0.2}))
    second = WindowProbabilities(
        "q", 4, probabilities(0.25, spans={(4, 5): 0.7, (8, 9): 0.05}, support={1: 0.6, 2: 0.7})
    )
    merged = merge_windows([second, first])
    assert (merged.kinds["unknown"], merged.spans) == (0.25, {(4, 5): 0.7, (8, 9): 0.05})
    assert merged.support == pytest.approx({0: 0.8, 1: 0.4, 2: 0.7})
    reading = {"kind": "span", "answer": "乙", "span": (4, 5), "support": [0, 2], "confidence": 0.7}
    assert vars(SupportDecoder().decide(CASE, merged)) == reading
    assert SupportDecoder(support_holds_answer=True).decide(CASE, merged).support == [0, 1, 2]
    assert SupportDecoder(support_threshold=0.99).decide(CASE, merged).support == [0]
    assert SupportDecoder(refusal_bias=2).decide(CASE, merged).answer == "unknown"


def test_the_places_of_one_text_add_up():
    assert SupportDecoder().decide(CASE, probabilities(spans={(0, 1): 0.25, (4, 5): 0.4, (8, 9): 0.3})).span == (8, 9)


def test_unknown_has_no_support_and_yes_has_its_own():
    readings = [SupportDecoder().decide(CASE, b) for b in (probabilities(unknown=0.6), probabilities(yes=0.6))]
    assert [(reading.answer, reading.support) for reading in readings] == [("unknown", []), ("yes", [0])]


def test_an_ensemble_can_choose_what_no_member_does():
    first = probabilities(spans={(0, 1): 0.5, (4, 5): 0.4}, support={0: 0.6, 1: 0.4})
    second = probabilities(0.2, spans={(1, 3): 0.45, (4, 5): 0.35}, support={0: 0.1, 1: 0.9})
    mean = average([first, second])
    assert mean.spans == pytest.approx({(0, 1): 0.25, (4, 5): 0.375, (1, 3): 0.225})
    assert (SupportDecoder().decide(CASE, mean).answer, SupportDecoder().decide(CASE, mean).support) == ("乙", [1])
