"""Answers of several spans: their data, their targets, their decoding, and a reader that learns them."""

import pytest
import pytorch_lightning as pl
import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Answer, Judgment, Kind, Question, join_answers
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.cjrc.best.multi_span import TOKEN_THRESHOLD, enough_share, tagged_spans, with_several_spans
from legal_nlp.papers.cjrc.best.sources import multi_span_split
from legal_nlp.papers.cjrc.best.tagger import tag_targets
from legal_nlp.papers.cjrc.decoding import AnswerDecoder, TextSpan, WindowOutput
from legal_nlp.papers.cjrc.long_context import LongContext
from legal_nlp.papers.cjrc.noise import Noise
from legal_nlp.papers.splits import Splits
from tests.support import SMALL, built

FILLER = "本院经审理查明了以上事实。" * 6


def judgment(number, filler=""):
    date, sum_ = f"203{number}年{number + 1}月", f"{number + 1}60元"
    text = f"{date}，被告人窃得自行车，{filler}价值{sum_}。{filler}"
    parts = [Answer(words, text.index(words)) for words in (date, sum_)]
    both = Question(f"{number}-both", f"甲{number}何时盗窃及价值多少？", (join_answers(parts),))
    return Judgment(str(number), text, (both, Question(f"{number}-one", "价值多少？", (parts[1],))), cause=str(number))


class Fixed(Splits):
    def __init__(self, judgments):
        self.judgments = judgments

    def split(self, name):
        return self.judgments


def pair(judgments, *overrides):
    _, model, datamodule = built(*SMALL, "+model.multi_span=true", *overrides)
    datamodule.corpus = Fixed(judgments)
    return model, datamodule


def test_each_span_gets_a_window_and_is_tagged_in_it():
    overrides = ["model.max_length=48", "model.stride=4", "model.windows_per_question=1", "datamodule.add_missed=true"]
    records = [judgment(number, FILLER) for number in range(8)]
    tagged = {}
    for window in pair(records, *overrides)[1].training_examples():
        tags = tag_targets(window)
        assert tags[0] == window.question.id.endswith("both")
        words = "".join(window.text[slice(*window.characters(at, at))] for at in tags.nonzero()[0] if at)
        tagged.setdefault(window.question.id, set()).add(words)
    for question in (question for record in records for question in record.questions):
        assert tagged[question.id] >= {part.text for part in question.answers[0].parts}
    assert any("" in words for name, words in tagged.items() if name.endswith("both"))


def test_a_reader_learns_when_to_give_several_spans():
    records = [judgment(number) for number in range(4)]
    model, datamodule = pair(records, "encoder.width=32")
    model.optimization = Optimization(lr=5e-3, head_lr_scale=4)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    pl.Trainer(max_epochs=80, accelerator="cpu", limit_val_batches=0, **quiet).fit(model, datamodule=datamodule)
    assert cjrc.score(records, model.predict(records)).figure("em") == 100
    both, one = model.answer(records[0].text, [question.text for question in records[0].questions])
    assert ([span.text for span in both.spans], both.answer) == (["2030年1月", "160元"], "2030年1月")
    assert [span.text for span in one.spans] == ["160元"]


def test_a_reader_that_starts_from_one_without_a_tagger_answers_as_that_does():
    records, plain = [judgment(0)], built(*SMALL)[1]
    with torch.no_grad():
        plain.heads.kind.bias[0] += 3  # towards spans
    model = pair(records)[0]
    model.load_starting_weights(plain.state_dict())
    assert model.predict(records) == plain.predict(records)


@given(st.lists(st.floats(0, 1), max_size=12))
def test_the_tagged_spans_are_the_maximal_runs_of_tagged_tokens(probs):
    spans = tagged_spans(probs, [(at, at + 1) for at in range(len(probs))])
    covered = [at for span in spans for at in range(span.start, span.end)]
    assert covered == [at for at, prob in enumerate(probs) if prob > TOKEN_THRESHOLD]
    assert not {span.start for span in spans} & {span.end for span in spans}


@pytest.mark.parametrize(
    ("several", "tagged", "expected"),
    [
        (0.9, [(3, 5, 0.9), (0, 2, 0.3)], "借条；收据"),  # in the text's order, and the second may be weak
        (0.9, [(0, 2, 0.9), (3, 5, 0.9), (6, 8, 0.25)], "借条；收据"),  # a third may not
        (0.9, [(0, 2, 0.9), (3, 5, 0.9), (6, 8, 0.8)], "借条；收据；发票"),
        (0.9, [(0, 2, 0.9), (0, 5, 0.6), (9, 11, 0.8)], "收据"),  # an overlap and a repeat leave the pointers' span
        (0.1, [(0, 2, 0.9), (3, 5, 0.9)], "收据"),
    ],
)
def test_tagged_spans_make_the_answer_only_if_several_are_wanted(several, tagged, expected):
    text, kinds = "借条、收据、发票、借条", dict(zip(Kind, (0.9, 0, 0, 0.1), strict=True))
    spans = [TextSpan(*span) for span in tagged]
    windows = [WindowOutput("q", 0, kinds, [TextSpan(3, 5, 0.5)], several=several, tagged=spans)]
    assert with_several_spans(AnswerDecoder().merge(text, windows), text, windows).answer == expected


def test_a_list_or_a_compound_question_is_read_further():
    wanting = [enough_share(question, 0.75) > 0.75 for question in ("有哪些证据？", "何时借款，谁担保？", "何时借款？")]
    assert wanting == [True, True, False]


@pytest.mark.parametrize("noise", [Noise("dropped_characters", 0.3), LongContext(400)])
def test_noise_moves_every_span(noise):
    for noisy in noise.apply([judgment(number, FILLER) for number in range(3)]):
        parts = noisy.questions[0].answers[0].parts
        assert len(parts) == 2
        assert all(noisy.text.startswith(part.text, part.start) for part in parts)


def test_the_split_keeps_distinct_multi_span_questions_and_no_passage_twice(tmp_path):
    cjrc.write(tmp_path / "a.json", [judgment(number) for number in range(40)])
    train, held_out = multi_span_split([tmp_path / "a.json"] * 2)
    assert len(train) + len(held_out) == len({j.questions[0].id for j in train + held_out}) == 40
    assert 0 < len(held_out) < len(train)
    assert not {j.text for j in train} & {j.text for j in held_out}
