from legal_nlp.data import cjrc
from legal_nlp.data.demo import cjrc as demo


def test_every_split_has_all_kinds_and_both_domains():
    for split, size in demo.SIZES.items():
        judgments = demo.judgments(split, size)
        assert {q.kind for j in judgments for q in j.questions} == set(cjrc.Kind)
        assert {j.domain for j in judgments} == {"civil", "criminal"}


def test_no_text_repeats_and_spans_stand_at_their_offsets():
    judgments = [judgment for split, size in demo.SIZES.items() for judgment in demo.judgments(split, size)]
    assert len({judgment.text for judgment in judgments}) == len(judgments)
    spans = [(j.text, q.answers[0]) for j in judgments for q in j.questions if q.kind == "span"]
    assert all(text[answer.start :].startswith(answer.text) for text, answer in spans)
