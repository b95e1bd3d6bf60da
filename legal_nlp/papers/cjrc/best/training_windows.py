"""The training windows of generated questions, and of questions whose answers have several spans."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from legal_nlp.data.cjrc import Judgment
from legal_nlp.data.task import Corpus
from legal_nlp.papers.cjrc.best.generated import GeneratedAnswer
from legal_nlp.papers.cjrc.best.near_misses import near_misses
from legal_nlp.papers.cjrc.corpus import CjrcFiles
from legal_nlp.papers.cjrc.datamodule import centred_on
from legal_nlp.papers.cjrc.features import KINDS, QuestionWindow, Target, WindowFeaturizer
from legal_nlp.text.windows import slide

EMPTY_WINDOW_SHARE = 0.3  # of the multi-span questions, which also get a window with none of their spans


def _labelled(windows: Sequence[QuestionWindow], stride: int) -> QuestionWindow | None:
    """Return a generated question's most probable window, or one around its evidence if that window lacks it.

    The pointers learn the evidence of a yes or a no as they learn a span. It gives None if no window can hold it.
    """
    window = max(windows, key=lambda window: window.prior)
    answer = window.question.answers[0]
    kind = KINDS.index(answer.kind)
    if not isinstance(answer, GeneratedAnswer):
        return replace(window, target=Target(kind))
    evidence = window.passage.covering(*answer.evidence)
    if evidence and not window.contains(evidence):
        window = centred_on(evidence, window, stride)
    if not (evidence and window.contains(evidence)):
        return None
    return replace(window, target=Target(kind, evidence[0] + window.offset, evidence[-1] + window.offset))


def near_miss_windows(
    featurizer: WindowFeaturizer, corpus: Corpus, judgments: Sequence[Judgment], share: float, seed: int
) -> list[QuestionWindow]:
    """Return a labelled window for each generated question. They number up to `share` of the judgments' questions."""
    count = round(share * sum(len(judgment.questions) for judgment in judgments))
    unlabelled = corpus.unlabelled_judgments() if isinstance(corpus, CjrcFiles) else []
    by_question = featurizer.by_question(near_misses(judgments, unlabelled, count, seed))
    return [window for windows in by_question if (window := _labelled(windows, featurizer.stride))]


def multi_span_windows(
    chosen: Sequence[QuestionWindow], spans: Sequence[range], stride: int, seed: int
) -> list[QuestionWindow]:
    """Add a window for each of the answer's spans that the chosen windows miss, and sometimes one with no span."""
    first, windows = chosen[0], list(chosen)
    rng = Random(f"{seed} {first.question.text}")
    sliding = [replace(first, token_span=span) for span in slide(len(first.passage), len(first.token_span), stride)]
    for span in spans:
        holding = [window for window in sliding if window.contains(span)]
        if holding and not any(window.contains(span) for window in windows):
            windows.append(rng.choice(holding))

    def is_empty(window: QuestionWindow) -> bool:
        return not any(span.start < window.token_span.stop and window.token_span.start < span.stop for span in spans)

    empty = list(filter(is_empty, sliding))
    if empty and not any(map(is_empty, windows)) and rng.random() < EMPTY_WINDOW_SHARE:
        windows.append(rng.choice(empty))
    return windows
