"""Answers as a user is given them: from a judgment's fields where a question asks for one, and else from a model."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from legal_nlp.inference.evidence import widen_and_label
from legal_nlp.inference.excerpts import Excerpt, readable_spans
from legal_nlp.inference.support import CLOSE_SUPPORT, QuestionWords, Statement, bearing_out
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.answers import answer_in, is_set_aside, where_to_read
from legal_nlp.judgments.questions.mismatch import names_a_stranger, names_another_charge
from legal_nlp.judgments.records import Fields
from legal_nlp.papers.results import Answer

Read = Callable[[str, list[str]], list[Answer]]  # a model's answers to questions about a text

QUESTIONS_AT_ONCE = 16  # so that memory does not grow with their number
UNSUPPORTED_CONFIDENCE = 0.9  # that there is no answer, where no words bear one out; see docs/answers.md
# The confidence from which a trusted model is believed, though the text has other words than the question
PARAPHRASE_CONFIDENCE, FIGURE_CONFIDENCE = 0.7, 0.8  # for a yes or a no, and for a sum, a date or a term
SPAN_CONTEXT = 150  # characters on each side of a span, among which the question's words must be
SHORT_LINE = 20  # characters. A longer line that ends in no punctuation was only wrapped
# What follows a name in a signature, where a document may have lost its line breaks
_NEXT_IN_SIGNATURE = re.compile(
    r"\s*(?:(?:代\s*理\s*)?(?:审\s*判\s*[长员]|书\s*记\s*员)|(?:人\s*民\s*)?陪\s*审\s*员|法\s*官\s*助\s*理|\w{4}年)"
)


def _refusal(question: str, confidence: float) -> Answer:
    return Answer.closed(question, "", "unanswerable", confidence, [])


def _from_fields(judgment: ParsedJudgment, fields: Fields, question: str) -> Answer | None:
    """Return the answer that the fields give, or None if the question is one for a model."""
    text = judgment.doc.source
    if names_a_stranger(question, text, (party.name for party in fields.parties)):
        return _refusal(question, UNSUPPORTED_CONFIDENCE)
    if not (found := answer_in(judgment, fields, question)):
        return None
    if found.spans:
        answer = Answer.of_spans(question, text, found.spans, found.confidence, found.evidence)
    else:
        answer = Answer.closed(question, text, found.kind, found.confidence, found.evidence)
    return replace(answer, warnings=list(found.warnings))


def _within_line(text: str, span: range, fields: Fields) -> range:
    """Cut a span where it runs on from one line of a heading or a signature into the next."""
    line_end = text.find("\n", span.start + 1, span.stop)
    if line_end > 0 and line_end - text.rfind("\n", 0, line_end) <= SHORT_LINE and text[line_end - 1].isalnum():
        span = range(span.start, line_end)
    signed = any(part.name == "signature" and part.start <= span.start < part.end for part in fields.sections)
    if signed and (following := _NEXT_IN_SIGNATURE.search(text, span.start + 2, span.stop + 4)):
        span = range(span.start, min(following.start(), span.stop))
    return span


@dataclass(frozen=True)
class _Checker:
    """Asks a model about an excerpt of a judgment, and keeps the answers that the excerpt bears out."""

    text: str
    fields: Fields
    excerpt: Excerpt
    trusted: bool  # the model's confidence was fitted on question lists, so it may answer in other words
    paraphrase_confidence: float

    def _located(self, spans: Iterable[range]) -> list[range]:
        return [located for span in spans for located in self.excerpt.locate(span.start, span.stop)]

    def _is_sure(self, answer: Answer) -> bool:
        needed = FIGURE_CONFIDENCE if answer.kind == "span" else self.paraphrase_confidence
        return self.trusted and answer.confidence >= needed

    def _spans(self, answer: Answer, topic: QuestionWords, evidence: Sequence[range]) -> Answer:
        question, excerpt = answer.question, self.excerpt
        near = "\n".join(excerpt.text[max(s.start - SPAN_CONTEXT, 0) : s.end + SPAN_CONTEXT] for s in answer.spans)
        if topic.asks_for_figure and not (topic.is_near(near) or self._is_sure(answer)):
            return _refusal(question, UNSUPPORTED_CONFIDENCE)
        located = [first for span in answer.spans for first in excerpt.locate(span.start, span.end)[:1]]
        spans = [_within_line(self.text, span, self.fields) for span in located]
        quashed = where_to_read(self.fields, question) and any(is_set_aside(self.fields, span) for span in spans)
        if quashed or not spans:
            return _refusal(question, 0.0)
        return Answer.of_spans(question, self.text, spans, answer.confidence, self._located(evidence))

    def _yes_or_no(self, answer: Answer, statements: Sequence[Statement], evidence: Sequence[range]) -> Answer:
        question, says_yes = answer.question, answer.kind == "yes"
        if clause := bearing_out(says_yes, statements, evidence):
            evidence = [clause]
        elif not self._is_sure(answer) or any(statement.support >= CLOSE_SUPPORT for statement in statements):
            evidence = []
        # An excerpt with no ruling may describe a crime and not name it.
        if not evidence or (says_yes and self.fields.ruling and names_another_charge(question, self.text)):
            return _refusal(question, UNSUPPORTED_CONFIDENCE)
        return Answer.closed(question, self.text, answer.kind, answer.confidence, self._located(evidence))

    def answers(self, read: Read, questions: Sequence[str]) -> Iterator[Answer]:
        """Yield the answers in any order. An untrusted model is not asked for a yes or a no that no clause supports."""
        topics = {question: QuestionWords(question) for question in questions}
        statements = {question: list(topic.statements(self.excerpt.text)) for question, topic in topics.items()}
        asked = []
        for question, topic in topics.items():
            if self.excerpt.text.strip() and (self.trusted or statements[question] or not topic.asks_whether):
                asked.append(question)
            else:
                yield _refusal(question, UNSUPPORTED_CONFIDENCE)
        for question, answer in zip(asked, read(self.excerpt.text, asked) if asked else [], strict=True):
            evidence = [range(piece.start, piece.end) for piece in answer.evidence]
            if answer.kind == "span":
                checked = self._spans(answer, topics[question], evidence)
            elif answer.kind == "unanswerable":
                checked = _refusal(question, answer.confidence)
            else:
                checked = self._yes_or_no(answer, statements[question], evidence)
            yield replace(checked, question=question, warnings=answer.warnings)


def answers_to(
    text: str,
    questions: Sequence[str],
    read: Read | None,
    warnings: Sequence[str] = (),
    trusted: bool = False,
    paraphrase_confidence: float = PARAPHRASE_CONFIDENCE,
) -> list[Answer]:
    """Answer each question about a judgment.

    `read` is the model, without which only the fields answer. `warnings` are those of the file's reader, which each
    answer carries before the parser's. A `trusted` model is one whose confidence was fitted on question lists. From
    `paraphrase_confidence` on, its yes or no is believed in other words than the question's.
    """
    fields = (judgment := ParsedJudgment(text)).fields()
    answers: dict[str, Answer] = {}
    by_spans: dict[tuple[range, ...], list[str]] = defaultdict(list)
    for question in dict.fromkeys(questions):
        if answer := _from_fields(judgment, fields, question):
            answers[question] = answer
        elif read:
            by_spans[readable_spans(judgment, fields, question)].append(question)
        else:
            warning = f"its fields do not answer {question}, and there is no model to read it"
            answers[question] = replace(_refusal(question, 0.0), warnings=[warning])
    for spans, asked in by_spans.items():
        assert read is not None
        checker = _Checker(text, fields, Excerpt(text, spans), trusted, paraphrase_confidence)
        for first in range(0, len(asked), QUESTIONS_AT_ONCE):
            batch = checker.answers(read, asked[first : first + QUESTIONS_AT_ONCE])
            answers |= {answer.question: answer for answer in batch}
    finished = [widen_and_label(answers[question], text, fields.sections) for question in questions]
    return [replace(answer, warnings=[*warnings, *fields.warnings, *answer.warnings]) for answer in finished]
