from legal_nlp.data import cail2020, cjrc
from legal_nlp.data.demo import cail2020 as two_hop
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.data.downloads import fetch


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


def test_a_two_hop_question_needs_both_its_clauses(tmp_path):
    splits = [cail2020.read_gold(path) for path in fetch("demo-cail2020", tmp_path)]
    assert splits[1] == list(two_hop.questions("validation", two_hop.SIZES["validation"]))
    assert all({q.kind for q in split} == {"span", "yes", "no", "unknown"} for split in splits)
    questions = [question for split in splits for question in split]
    assert len({question.text for question in questions}) == len(questions)
    for question in (q for q in questions if q.kind != "unknown"):
        tie, fact = (question.sentences[number] for _, number in question.supporting_facts)
        person, thing = question.question.partition("所")[0], tie[-3:-1]
        assert [sentence for sentence in question.sentences if person in sentence] == [tie]
        assert fact.startswith(thing)
        assert thing not in question.question
        if question.kind == "span":
            assert question.answer in fact
            assert sum(sentence[2:4] == fact[2:4] for sentence in question.sentences) >= 2  # one of the other thing
