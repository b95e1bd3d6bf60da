"""What the LLM and the fine-tuned generator share: their replies, and how those are scored and checked."""

import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from legal_nlp.data.labels import LabelError, find_span, occurrences, stands_alone
from legal_nlp.errors import UserError
from legal_nlp.metrics import audit
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer, Summary
from legal_nlp.systems.formats import Query, Reading, TextFormat, format_of
from legal_nlp.text.context import around
from legal_nlp.text.sentences import clauses, spans_of

NO_CONFIDENCE = 0.0  # a reply comes with no probability of being right
_FAILURES = {
    audit.CUT_OFF: "was cut off",
    audit.EMPTY: "was empty",
    audit.REFUSED: "was a refusal",
    audit.REJECTED: "did not come, since the server rejected the request",
}


class Reply(Struct, frozen=True):
    """A language model's output for one query."""

    id: str
    text: str | None  # None if there is nothing to score
    problems: tuple[str, ...] = ()  # as `metrics.audit` names them
    tokens: dict[str, int] = {}

    @property
    def failure(self) -> str | None:
        """Say why the reply is not a whole one, if it is not."""
        return next((_FAILURES[problem] for problem in self.problems if problem in _FAILURES), None)


def _fold(text: str) -> tuple[str, list[int]]:
    """Return a text without the white space, case and widths that a model may change, and each character's offset."""
    pairs = [
        (folded, offset)
        for offset, character in enumerate(text)
        for folded in unicodedata.normalize("NFKC", character).casefold()
        if not folded.isspace()
    ]
    return "".join(character for character, _ in pairs), [offset for _, offset in pairs]


def locate(quotation: str, text: str, question: str, support: Sequence[range] = ()) -> range | None:
    """Return where a reply's quotation stands in the text. A part of a longer number or name is not found."""
    for words in filter(None, dict.fromkeys([quotation, quotation.rstrip("。.；;，, ")])):
        try:
            return find_span(words, text, support, question)
        except LabelError:
            (wanted, _), (folded, offsets) = _fold(words), _fold(text)
        for start in occurrences(wanted, folded) if wanted and words not in text else ():
            span = range(offsets[start], offsets[start + len(wanted) - 1] + 1)
            if stands_alone(span, text):
                return span
    return None


def _locate_all(reading: Reading, text: str, question: str, support: Sequence[range] = ()) -> list[range]:
    """Return the spans of an answer, which may list several between semicolons. If any is not found, none is."""
    if (whole := locate(reading.text, text, question, support)) is not None:
        return [whole]
    parts = [part.strip() for part in reading.text.replace(";", "；").split("；") if part.strip()]
    spans = [locate(part, text, question, support) for part in parts if len(parts) > 1]
    return sorted(set(filter(None, spans)), key=min) if all(spans) else []


class TextModel(Predictor):
    """A model that replies to queries in text. A subclass calls `use_format`, and writes `replies` and `outputs`."""

    text_format: TextFormat

    def use_format(self, paper: str, prompt: str) -> None:
        self.text_format = format_of(paper)
        self.text_format.check_prompt(prompt)
        self.task = self.text_format.task
        # The class has both methods, and `ask` and `summarize` refuse a model whose own is None.
        setattr(self, "summary" if self.text_format.asks else "answer", None)

    @abstractmethod
    def replies(self, queries: Sequence[Query]) -> list[Reply]:
        """Return the replies to queries about a user's document, in any order."""

    def queries(self, records: Iterable[Any]) -> list[Query]:
        return [query for record in records for query in self.text_format.queries(record)]

    def decode(self, records: Sequence[Any], outputs: Sequence[Reply]) -> Mapping[str, Any]:
        return self.text_format.decode(records, {reply.id: reply.text for reply in outputs if reply.text is not None})

    def _is_invented(self, query: Query, reply: Reply) -> bool:
        if reply.text is None or not self.text_format.quotes:
            return False
        reading = self.text_format.read(reply.text, query.question)
        return reading.kind == "span" and not self.text_format.has_words(query, reading.text)

    def audit(self, records: Sequence[Any], outputs: Sequence[Reply]) -> audit.Audit:
        replies, problems, tokens = {reply.id: reply for reply in outputs}, dict[str, list[str]](), dict[str, int]()
        for query in self.queries(records):
            reply = replies[query.id]
            for problem in (*reply.problems, audit.NOT_IN_TEXT) if self._is_invented(query, reply) else reply.problems:
                problems.setdefault(problem, []).append(query.id)
            tokens |= {kind: tokens.get(kind, 0) + count for kind, count in reply.tokens.items()}
        return audit.Audit(problems, tokens)

    def _checked_answer(self, text: str, question: str, reply: Reply) -> Answer:
        answer = Answer.closed(question, text, "unanswerable", NO_CONFIDENCE, [])
        if reply.failure or reply.text is None:
            answer.warnings.append(f"the model's reply to {question} {reply.failure}")
            return answer
        reading = self.text_format.read(reply.text, question)
        numbered = spans_of(clauses(text)) if reading.support else []
        support = [numbered[number] for number in reading.support if number < len(numbered)]
        if reading.kind != "span":
            answer = Answer.closed(question, text, reading.kind, NO_CONFIDENCE, support)
        elif spans := _locate_all(reading, text, question, support):
            evidence = [*(around(text, span.start, span.stop) for span in spans), *support]
            answer = Answer.of_spans(question, text, spans, NO_CONFIDENCE, evidence)
        else:
            answer.warnings.append(f"the model's answer to {question} is not in the document, and is left out")
        if audit.SHORTENED in reply.problems:
            answer.warnings.append(f"the model read only the part of the document that is nearest to {question}")
        return answer

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        """Answer questions about a document. A span that cannot be found in it is no answer."""
        shown = self.text_format.shown(text)
        queries = [Query(str(number), shown, question) for number, question in enumerate(questions)]
        replies = {reply.id: reply for reply in self.replies(queries)}
        return [self._checked_answer(text, query.question, replies[query.id]) for query in queries]

    def summary(self, text: str) -> Summary:
        (reply,) = self.replies([Query("", text)])
        if reply.text is None:
            raise UserError(f"The model's summary {reply.failure}.")
        warnings = [f"the model's summary {reply.failure}"] if reply.failure else []
        if audit.SHORTENED in reply.problems:
            warnings.append("the model read only the opening of the document")
        return Summary(self.text_format.read(reply.text, "").text, [], warnings=warnings)
