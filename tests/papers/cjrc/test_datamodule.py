import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.cjrc import Answer, Judgment, Kind, Question
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.datamodule import CjrcDataModule
from legal_nlp.papers.cjrc.features import IGNORE_INDEX, KINDS
from legal_nlp.papers.cjrc.module import CjrcReader
from tests.support import corpus_of

# Ten passage tokens to a window.
READER = CjrcReader(FromScratch(width=8).build(["甲乙丙谁"]), max_length=14, stride=5, max_question_length=1)
around = st.text("甲乙𠮷“ İ\n", max_size=30)


def datamodule(text, answer, **options):
    corpus = corpus_of([Judgment("1", text, (Question("1", "谁", (answer,)),))])
    return CjrcDataModule(corpus, READER, seed=0, **options)


@given(around, st.text("甲丙𠮷“", min_size=1, max_size=5), around)
def test_a_span_target_reads_as_its_answer(before, answer, after):
    text = before + answer + after
    windows = datamodule(text, Answer(answer, len(before)), drop_missed=True).training_examples()
    places = {window.characters(window.target.start, window.target.end) for window in windows}
    assert places == {(len(before), len(before + answer))}


@pytest.mark.parametrize(
    ("drop_missed", "kinds"), [(False, [Kind.UNANSWERABLE, Kind.UNANSWERABLE, Kind.SPAN]), (True, [Kind.SPAN])]
)
def test_windows_that_miss_the_answer_refuse_or_are_dropped(drop_missed, kinds):
    windows = datamodule("甲" * 14 + "丙丙" + "乙" * 4, Answer("丙丙", 14), drop_missed=drop_missed).training_examples()
    assert [KINDS[window.target.kind] for window in windows] == kinds


def test_a_closed_answer_has_no_boundaries():
    (window,) = datamodule("甲乙", Answer("NO")).training_examples()
    assert window.target == (KINDS.index(Kind.NO), IGNORE_INDEX, IGNORE_INDEX)


@pytest.mark.parametrize(
    ("answer", "count"), [(Answer("丁"), "unplaced_answers"), (Answer("甲" * 11, 0), "answers_outside_windows")]
)
def test_answers_that_cannot_be_taught_are_counted(answer, count):
    module = datamodule("甲" * 20, answer, drop_missed=True)
    assert module.training_examples() == []
    assert module.counts[count] == 1


def test_a_window_is_added_around_an_answer_that_the_chosen_ones_miss():
    reader = CjrcReader(READER.encoder, max_length=14, stride=5, max_question_length=1, windows_per_question=1)
    judgment = Judgment("1", "甲谁" * 3 + "甲" * 43 + "丙丙" + "乙" * 20, (Question("1", "谁", (Answer("丙丙", 49),)),))
    missed, added = CjrcDataModule(corpus_of([judgment]), reader, 0, add_missed=True).training_examples()
    assert (missed.token_span.stop < 49, KINDS[missed.target.kind]) == (True, Kind.UNANSWERABLE)
    assert (added.token_span, added.characters(added.target.start, added.target.end)) == (range(45, 55), (49, 51))


def test_a_smaller_fraction_is_whole_judgments_of_a_larger_one():
    def taught(fraction):
        return {w.question.id for w in CjrcDataModule(CjrcDemo(10), READER, 0, fraction=fraction).training_examples()}

    assert taught(0.2) < taught(0.6) < taught(1)
    assert (len(taught(0.6)), len({name.split("_")[0] for name in taught(0.6)})) == (36, 6)


@pytest.mark.parametrize(("other", "kind"), [("丙丙", Kind.SPAN), ("乙乙", Kind.UNANSWERABLE)])
def test_a_window_may_have_the_answers_words_in_another_place(other, kind):
    module = datamodule(f"甲{other}{'甲' * 15}丙丙", Answer("丙丙", 18), answers_anywhere=True)
    assert [KINDS[window.target.kind] for window in module.training_examples()] == [kind, Kind.UNANSWERABLE, Kind.SPAN]


def test_the_end_of_a_longer_number_is_not_the_answer():
    first, *_ = datamodule(f"1,860甲{'甲' * 20}860", Answer("860", 26), answers_anywhere=True).training_examples()
    assert KINDS[first.target.kind] is Kind.UNANSWERABLE
