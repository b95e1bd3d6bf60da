"""Near misses: questions that fit a case, but that its judgment does not answer.

CJRC's annotators had read the passage, so nearly all of their yes-or-no questions have an answer. Users put one list to
every judgment, and most of it has none. These generated questions teach the difference.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from legal_nlp.data.cjrc import Judgment, Kind, MultiSpanAnswer, Question
from legal_nlp.data.labels import occurrences
from legal_nlp.papers.cjrc.best.checklist import checklist_questions
from legal_nlp.papers.cjrc.best.generated import GeneratedQuestion
from legal_nlp.papers.cjrc.best.phrases import phrase_questions
from legal_nlp.text.questions import subject_and_predicate
from legal_nlp.text.sentences import clauses, spans_of

MAX_PASSAGES = 2500  # that phrases and the checklist are looked for in, besides the whole judgments
MAX_CUT = 4  # clauses that are taken out of one passage
BARE_CLAUSE = 6  # characters besides the answer. A clause with fewer, such as a date, belongs to the next one
LONG_PASSAGES, LONG_QUESTIONS = 16, 20  # in one long document, and asked of it
LIST_SHARE = 0.3  # the questions to calibrate on, as a share of the labelled ones
_MASKED_NAME = re.compile(r"[\u4e00-\u9fff](?:某|[xX]\d)")


def _without_clauses(text: str, spans: Sequence[range]) -> str | None:
    """Return the text less the clauses that hold the spans, or None if they are none, too many or all."""
    parts, cut = clauses(text), set[int]()
    for number, clause in enumerate(spans_of(parts)):
        for span in spans:
            if span.start < clause.stop and clause.start < span.stop:
                cut |= {number, number + 1} if len(clause) - len(span) < BARE_CLAUSE else {number}
    rest = "".join(part for number, part in enumerate(parts) if number not in cut)
    return rest if 0 < len(cut) <= MAX_CUT and rest.strip() else None


def _deciding_words(question: Question, text: str) -> list[str]:
    """Return a span question's references, or the words of a yes-or-no question that the text has once or twice."""
    if question.kind is Kind.SPAN:
        return [answer.text for answer in question.answers if answer.kind is Kind.SPAN]
    import rjieba  # its dictionary is slow to load

    words = rjieba.cut(subject_and_predicate(question.text)[1])
    return [word for word in words if len(word) > 1 and text.count(word) in (1, 2)]


def answer_removed(asked: Iterable[tuple[Judgment, Question]], kinds: Sequence[Kind]) -> Iterator[GeneratedQuestion]:
    """Yield the questions of these kinds, each asked of its own passage less the clauses that decide it."""
    for judgment, question in asked:
        if question.kind in kinds:
            text, words = judgment.text, _deciding_words(question, judgment.text)
            spans = [range(start, start + len(word)) for word in words for start in occurrences(word, text)]
            if rest := _without_clauses(text, spans):
                yield GeneratedQuestion(rest, question.text)


def about_strangers(asked: Sequence[tuple[Judgment, Question]], rng: Random) -> Iterator[GeneratedQuestion]:
    """Yield questions that name a person, each asked of a long document of other cases in which nobody is so named."""
    named = [question.text for _, question in asked if _MASKED_NAME.search(question.text)]
    for first in range(0, len(named), LONG_QUESTIONS):
        text = "\n".join(judgment.text for judgment, _ in rng.choices(asked, k=LONG_PASSAGES))
        for question in named[first : first + LONG_QUESTIONS]:
            if not any(name in text for name in _MASKED_NAME.findall(question)):
                yield GeneratedQuestion(text, question)


def _as_judgments(generated: Iterable[GeneratedQuestion]) -> list[Judgment]:
    by_text: dict[str, list[Question]] = {}
    for number, (text, question, answer) in enumerate(generated):
        by_text.setdefault(text, []).append(Question(f"generated-{number}", question, (answer,)))
    return [Judgment(questions[0].id, text, tuple(questions)) for text, questions in by_text.items()]


def near_misses(labelled: Sequence[Judgment], unlabelled: Sequence[Judgment], count: int, seed: int) -> list[Judgment]:
    """Return up to `count` generated questions. A third of them have an answer, so that no wording implies refusal."""
    rng = Random(seed)
    asked = [(j, q) for j in labelled for q in j.questions if not isinstance(q.answers[0], MultiSpanAnswer)]
    rng.shuffle(asked)
    passages = list({judgment.text: judgment for judgment in labelled}.values())
    judgments = [*unlabelled, *rng.sample(passages, min(len(passages), MAX_PASSAGES))]
    shares = [
        (0.36, phrase_questions(judgments, rng)),
        (0.32, checklist_questions(judgments, rng)),
        (0.10, answer_removed(asked, [Kind.YES, Kind.NO])),
        (0.13, answer_removed(asked, [Kind.SPAN])),
        (0.09, about_strangers(asked, rng)),
    ]
    return _as_judgments(question for share, source in shares for question in islice(source, int(share * count)))


def question_lists(judgments: Sequence[Judgment]) -> list[Judgment]:
    """Return questions such as users put to every judgment, asked of held-out judgments, to calibrate on."""
    rng, count = Random(0), int(LIST_SHARE / 2 * sum(len(judgment.questions) for judgment in judgments))
    sources = (phrase_questions(judgments, rng), checklist_questions(judgments, rng))
    return _as_judgments(question for source in sources for question in islice(source, count))
