"""Training examples: the readers' windows with their targets, and the generator's prompts."""

import logging
from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from legal_nlp.bounds import Count, Share
from legal_nlp.data.cjrc import Kind
from legal_nlp.data.labels import occurrences, stands_alone
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.papers.cjrc.best.unfit import unfit
from legal_nlp.papers.cjrc.features import KINDS, Target, Window
from legal_nlp.papers.cjrc.module import Bidaf, CjrcReader, QuestionGenerator, SpanReader
from legal_nlp.papers.cjrc.upstream.generator import Prompt
from legal_nlp.papers.cjrc.upstream.questions import unanswerable
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.splits import sample
from legal_nlp.text.windows import slide

log = logging.getLogger(__name__)


def _answer_tokens(window: Window, anywhere: bool = False) -> list[range]:
    """Where the question's span references stand among the judgment's tokens, first reference first.

    With `anywhere`, the other places that have their words follow.
    """
    placed = [(answer.start, answer.text) for answer in window.question.answers if answer.start is not None]
    spans = [range(start, start + len(words)) for start, words in placed]
    if anywhere:
        others = (range(start, start + len(words)) for _, words in placed for start in occurrences(words, window.text))
        spans += [place for place in others if stands_alone(place, window.text)]
    return [tokens for place in spans if (tokens := window.passage.covering(place.start, place.stop))]


def _target(window: Window, answers: list[range]) -> Target | None:
    """None for a window that holds no whole reference of a span question."""
    if window.question.kind is not Kind.SPAN:
        return Target(KINDS.index(window.question.kind))
    for answer in answers:
        if answer[0] in window.held and answer[-1] in window.held:
            return Target(KINDS.index(Kind.SPAN), window.position(answer[0]), window.position(answer[-1]))
    return None


def _around(window: Window, answer: range, stride: int) -> Window:
    """The question's window, among all that slide over the judgment, whose middle is nearest to the answer's."""
    ranges = slide(len(window.passage), len(window.held), stride)
    return replace(window, held=min(ranges, key=lambda r: abs(r.start + r.stop - answer.start - answer.stop)))


class CjrcDataModule(PaperDataModule):
    def __init__(
        self,
        corpus: Corpus,
        model: CjrcReader | SpanReader | Bidaf,
        seed: int,
        batch_size: Count = 8,
        drop_missed: bool = False,
        add_missed: bool = False,
        fraction: Annotated[float, Meta(gt=0, le=1)] = 1.0,
        answers_anywhere: bool = False,
        unfit: Share = 0.0,
    ) -> None:
        """A window that misses its question's span is taught as unanswerable, unless `drop_missed`.

        With `add_missed`, a question whose chosen windows all miss it gains one around it. With `answers_anywhere`, a
        window has the answer if it has its words. A share `unfit` of the questions is also asked of other cases.
        """
        super().__init__(corpus, model, seed, batch_size)
        self.windowing, self.drop_missed, self.add_missed = model.windowing, drop_missed, add_missed
        self.fraction, self.answers_anywhere, self.unfit = fraction, answers_anywhere, unfit

    def training_examples(self) -> list[Window]:
        refusal = Target(KINDS.index(Kind.UNANSWERABLE))
        examples: list[Window] = []
        questions = unplaced = missed = 0
        judgments = sample(self.corpus.split("train"), self.fraction, self.seed)
        for windows in self.windowing.by_question(judgments + unfit(judgments, self.unfit, self.seed)):
            questions += 1
            answers = _answer_tokens(windows[0], self.answers_anywhere)
            if windows[0].question.kind is Kind.SPAN and not answers:
                unplaced += 1
                continue
            if self.add_missed and not any(_target(window, answers) for window in windows):
                windows.append(_around(windows[0], answers[0], self.windowing.stride))
            targets = [_target(window, answers) for window in windows]
            missed += not any(targets)
            examples += [
                replace(window, target=target or refusal)
                for window, target in zip(windows, targets, strict=True)
                if target or not self.drop_missed
            ]
        self.counts = {
            "questions": questions,
            "windows": len(examples),
            "unplaced_answers": unplaced,
            "answers_outside_windows": missed,
        }
        log.info(
            "%d training windows from %d questions. Answers not found in their text: %d (left out). "
            "Answers in none of their windows: %d.",
            *(len(examples), questions, unplaced, missed),
        )
        return examples


class GeneratorDataModule(PaperDataModule):
    model: QuestionGenerator

    def __init__(self, corpus: Corpus, model: QuestionGenerator, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)

    def training_examples(self) -> list[Prompt]:
        judgments = [judgment for judgment in self.corpus.split("train") if unanswerable(judgment)]
        if not judgments:
            raise UserError(
                "The generator learns from unanswerable questions, and the training split has none. "
                "Add some, or give augmentation=none."
            )
        tokenizer, prompts = self.model.encoder.tokenizer, self.model.prepare(judgments)
        examples = [
            replace(prompt, target=np.append(tokens.ids[: self.model.max_question_length], tokenizer.sep_id))
            for judgment, prompt in zip(judgments, prompts, strict=True)
            for tokens in tokenizer(unanswerable(judgment))
        ]
        cut = sum(len(tokens) > self.model.room for tokens in tokenizer([judgment.text for judgment in judgments]))
        self.counts = {"questions": len(examples), "judgments": len(judgments), "cut_judgments": cut}
        return examples
