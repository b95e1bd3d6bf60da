"""Answers as a user is given them: from a judgment's fields where a question asks for one, and else from a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from legal_nlp.inference.evidence import shown
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.answers import answer_in, is_set_aside, where_to_read
from legal_nlp.judgments.questions.mismatch import names_a_stranger, names_another_charge
from legal_nlp.judgments.questions.topics import topic_of
from legal_nlp.judgments.records import Instance
from legal_nlp.papers.results import Answer

QUESTIONS_AT_ONCE = 16  # so that memory does not grow with their number
FIELD_CONFIDENCE = 0.95  # about the share of fields that are right; see docs/judgments.md


def is_about_fields(question: str) -> bool:
    """Return whether the question asks for a field, such as a party or the ruling, and so needs no model."""
    return any(topic_of(question, instance) for instance in (None, *get_args(Instance)))


def without_model(text: str, questions: list[str]) -> list[Answer]:
    """Stand in for a model where there is none: give no answer, with no confidence, and say why."""
    return [
        replace(
            Answer.closed(question, text, "unanswerable", 0.0, []),
            warnings=[f"its fields do not answer {question}, and there is no model to read it"],
        )
        for question in questions
    ]


def _shifted(answer: Answer, by: int) -> Answer:
    evidence = [replace(piece, start=piece.start + by, end=piece.end + by) for piece in answer.evidence]
    if answer.start is None or answer.end is None:
        return replace(answer, evidence=evidence)
    return replace(answer, start=answer.start + by, end=answer.end + by, evidence=evidence)


def answers_to(
    text: str, questions: Sequence[str], read: Callable[[str, list[str]], list[Answer]], warnings: Sequence[str] = ()
) -> list[Answer]:
    """Answer each question about a judgment.

    `read` returns a model's answers to questions about a text. `warnings` are those of the file's reader, which each
    answer carries before the parser's.
    """
    fields = (judgment := ParsedJudgment(text)).fields()
    answers: dict[str, Answer] = {}
    by_span: dict[range | None, list[str]] = {}
    for question in dict.fromkeys(questions):
        if names_a_stranger(question, text, (party.name for party in fields.parties)):
            answers[question] = Answer.closed(question, text, "unanswerable", FIELD_CONFIDENCE, [])
        elif not (field_answer := answer_in(judgment, fields, question)):
            by_span.setdefault(where_to_read(fields, question), []).append(question)
        elif field_answer.answer:
            answers[question] = Answer.span(
                question, text, field_answer.answer, FIELD_CONFIDENCE, field_answer.evidence
            )
        else:
            answers[question] = Answer.closed(question, text, "unanswerable", FIELD_CONFIDENCE, [])
    for span, asked in by_span.items():
        part = text[span.start : span.stop] if span else text
        for first in range(0, len(asked), QUESTIONS_AT_ONCE):
            batch = asked[first : first + QUESTIONS_AT_ONCE]
            for question, model_answer in zip(batch, read(part, batch), strict=True):
                answer = _shifted(model_answer, span.start if span else 0)
                quashed = span and is_set_aside(fields, range(answer.start or 0, answer.end or 0))
                # An excerpt with no ruling may describe a crime and not name it.
                if quashed or (answer.kind == "yes" and fields.ruling and names_another_charge(question, text)):
                    answer = Answer.closed(question, text, "unanswerable", 0.0, [])
                answers[question] = answer
    finished = [shown(answers[question], text, fields.sections) for question in questions]
    return [replace(answer, warnings=[*warnings, *fields.warnings, *answer.warnings]) for answer in finished]
