"""Training examples: the readers' windows with their targets, and the generator's prompts."""

import logging
from dataclasses import replace
from typing import Annotated

from msgspec import Meta

from legal_nlp.bounds import Count, Share
from legal_nlp.data.cjrc import Kind, MultiSpanAnswer
from legal_nlp.data.labels import occurrences, stands_alone
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.papers import load_best
from legal_nlp.papers.cjrc.features import KINDS, QuestionWindow, Target, WindowFeaturizer
from legal_nlp.papers.cjrc.upstream.generator import Prompt, PromptFeaturizer
from legal_nlp.papers.cjrc.upstream.questions import unanswerable
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule
from legal_nlp.papers.splits import sample
from legal_nlp.papers.windows import WINDOW_COUNTS
from legal_nlp.text.windows import slide

log = logging.getLogger(__name__)

REFUSAL = Target(KINDS.index(Kind.UNANSWERABLE))


def answer_tokens(window: QuestionWindow, anywhere: bool) -> list[range]:
    """Return the passage tokens of each span reference, and with `anywhere` those of its other occurrences."""
    parts = [part for answer in window.question.answers for part in answer.parts]
    answers = [(part.start, part.text) for part in parts if part.start is not None]
    spans = [range(start, start + len(text)) for start, text in answers]
    if anywhere:
        others = (range(start, start + len(text)) for _, text in answers for start in occurrences(text, window.text))
        spans += [span for span in others if stands_alone(span, window.text)]
    token_spans = (window.passage.covering(span.start, span.stop) for span in spans)
    return [tokens for tokens in token_spans if tokens]


def target_of(window: QuestionWindow, answers: list[range]) -> Target | None:
    """Return the window's target, or None if its question has span references and it contains none of them whole."""
    if window.question.kind is not Kind.SPAN:
        return Target(KINDS.index(window.question.kind))
    for answer in answers:
        if window.contains(answer):
            return Target(KINDS.index(Kind.SPAN), answer[0] + window.offset, answer[-1] + window.offset)
    return None


def centred_on(answer: range, window: QuestionWindow, stride: int) -> QuestionWindow:
    """Return the question's sliding window whose middle is nearest to the answer's."""
    spans = slide(len(window.passage), len(window.token_span), stride)
    nearest = min(spans, key=lambda span: abs(span.start + span.stop - answer.start - answer.stop))
    return replace(window, token_span=nearest)


class CjrcDataModule(PaperDataModule):
    """Windows with their targets. A window that misses its question's span is labelled unanswerable.

    Args:
        drop_missed: leave such windows out instead.
        add_missed: if all of a question's windows miss its span, add one around it.
        fraction: the share of the training judgments to use.
        answers_anywhere: count any occurrence of the answer's text as the answer.
        unfit: the share of the questions that are also asked of other cases, as negative samples. See `best/`.
        near_misses: the generated questions that nearly have an answer, and their counterparts that do have one, as a
            share of the labelled questions. See `best/`.
    """

    featurizer: WindowFeaturizer

    def __init__(
        self,
        corpus: Corpus,
        model: TrainedModule,
        seed: int,
        batch_size: Count = 8,
        drop_missed: bool = False,
        add_missed: bool = False,
        fraction: Annotated[float, Meta(gt=0, le=1)] = 1.0,
        answers_anywhere: bool = False,
        unfit: Share = 0.0,
        near_misses: Share = 0.0,
    ) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.drop_missed, self.add_missed, self.near_misses = drop_missed, add_missed, near_misses
        self.fraction, self.answers_anywhere, self.unfit = fraction, answers_anywhere, unfit

    def training_examples(self) -> list[QuestionWindow]:
        judgments = sample(self.corpus.split("train"), self.fraction, self.seed)
        featurizer = self.featurizer.for_training()
        examples: list[QuestionWindow] = []
        if self.near_misses:
            generate = load_best(__package__, "training_windows.near_miss_windows")
            examples += generate(featurizer, self.corpus, judgments, self.near_misses, self.seed)
        if self.unfit:
            judgments += load_best(__package__, "negative_sampling.mismatched_questions")(
                judgments, self.unfit, self.seed
            )
        questions, unplaced, missed = len(examples), 0, 0
        for windows in featurizer.by_question(judgments):
            questions += 1
            is_multi_span = isinstance(windows[0].question.answers[0], MultiSpanAnswer)
            answers = answer_tokens(windows[0], self.answers_anywhere and not is_multi_span)
            if windows[0].question.kind is Kind.SPAN and not answers:
                unplaced += 1
                continue
            if self.add_missed and is_multi_span:
                complete = load_best(__package__, "training_windows.multi_span_windows")
                windows = complete(windows, answers, featurizer.stride, self.seed)
            elif self.add_missed and not any(target_of(window, answers) for window in windows):
                windows.append(centred_on(answers[0], windows[0], featurizer.stride))
            targets = [target_of(window, answers) for window in windows]
            missed += not any(targets)
            examples += [
                replace(window, target=target or REFUSAL)
                for window, target in zip(windows, targets, strict=True)
                if target or not self.drop_missed
            ]
        self.counts = {
            "questions": questions,
            "windows": len(examples),
            "unplaced_answers": unplaced,
            "answers_outside_windows": missed,
        }
        log.info(WINDOW_COUNTS, self.counts)
        return examples


class GeneratorDataModule(PaperDataModule):
    """Each unanswerable training question, with its judgment as the prompt."""

    featurizer: PromptFeaturizer

    def __init__(self, corpus: Corpus, model: TrainedModule, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)

    def training_examples(self) -> list[Prompt]:
        judgments = [judgment for judgment in self.corpus.split("train") if unanswerable(judgment)]
        if not judgments:
            raise UserError(
                "The generator learns from unanswerable questions, and the training split has none. "
                "Add some, or give augmentation=none."
            )
        examples = [
            example
            for prompt in self.model.prepare(judgments)
            for example in self.featurizer.with_targets(prompt, unanswerable(prompt.judgment))
        ]
        passages = self.featurizer.tokenizer([judgment.text for judgment in judgments])
        cut = sum(len(passage) > self.featurizer.passage_room for passage in passages)
        self.counts = {"questions": len(examples), "judgments": len(judgments), "cut_judgments": cut}
        return examples
