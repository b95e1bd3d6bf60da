"""Answers as a user is given them: from a judgment's fields where a question asks for one, and else from a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from legal_nlp.inference.evidence import shown
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.answers import answer_in, is_set_aside, where_to_read
from legal_nlp.judgments.questions.mismatch import names_a_stranger, names_another_charge
from legal_nlp.papers.results import Answer

QUESTIONS_AT_ONCE = 16  # so that memory does not grow with their number
FIELD_CONFIDENCE = 0.95  # about the share of fields that are right; see docs/judgments.md


def _moved(answer: Answer, by: int) -> Answer:
    evidence = [replace(each, start=each.start + by, end=each.end + by) for each in answer.evidence]
    if answer.start is None or answer.end is None:
        return replace(answer, evidence=evidence)
    return replace(answer, start=answer.start + by, end=answer.end + by, evidence=evidence)


def answers_to(text: str, questions: Sequence[str], read: Callable[[str, list[str]], list[Answer]]) -> list[Answer]:
    """`read` is a model's answers to questions about a text."""
    fields = (judgment := ParsedJudgment(text)).fields()
    answers: dict[str, Answer] = {}
    by_place: dict[range | None, list[str]] = {}
    for question in dict.fromkeys(questions):
        if names_a_stranger(question, text, (party.name for party in fields.parties)):
            answers[question] = Answer.closed(question, text, "unanswerable", FIELD_CONFIDENCE, [])
        elif not (found := answer_in(judgment, fields, question)):
            by_place.setdefault(where_to_read(fields, question), []).append(question)
        elif found.answer:
            answers[question] = Answer.span(question, text, found.answer, FIELD_CONFIDENCE, found.evidence)
        else:
            answers[question] = Answer.closed(question, text, "unanswerable", FIELD_CONFIDENCE, [])
    for place, asked in by_place.items():
        part = text[place.start : place.stop] if place else text
        for first in range(0, len(asked), QUESTIONS_AT_ONCE):
            some = asked[first : first + QUESTIONS_AT_ONCE]
            for question, own in zip(some, read(part, some), strict=True):
                answer = _moved(own, place.start if place else 0)
                quashed = place and is_set_aside(fields, range(answer.start or 0, answer.end or 0))
                # An excerpt with no ruling may describe a crime and not name it.
                if quashed or (answer.kind == "yes" and fields.ruling and names_another_charge(question, text)):
                    answer = Answer.closed(question, text, "unanswerable", 0.0, [])
                answers[question] = answer
    return [shown(answers[question], text, fields.sections) for question in questions]
