"""Each task as text for a language model: what it is asked, what it should reply, and how a reply is read."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.data.labels import Kind, closed_kind
from legal_nlp.data.task import Task
from legal_nlp.errors import UserError, unknown
from legal_nlp.papers import papers
from legal_nlp.text.cleaning import clean
from legal_nlp.text.context import nearest_part
from legal_nlp.text.sentences import clauses

WORDS = {"yes": "是", "no": "否", "unanswerable": "无法回答"}
OPINIONS = {"Yes": "是", "No": "否", "Depends": "视情况"}
_PLACEHOLDER = re.compile(r"\{(text|question)\}")
_CAPTION = re.compile(r"^[\s*]*(?:答案|回答|答|摘要)[\s*]*[:：][\s*]*")
_CLAUSE_NUMBER = re.compile(r"\[\d{1,3}\]")  # a year in a document's number, as in [2031], is none
_QUOTED = re.compile(r'“([^“”]*)”|"([^"]*)"|「([^「」]*)」|\*\*([^*]*)\*\*')


@dataclass(frozen=True)
class Query:
    """One question, or one document to summarise."""

    id: str
    text: str  # as the model is shown it
    question: str = ""
    target: str | None = None  # the reply that its first reference stands for
    quotation: str = ""  # the span that the target copies from the text, if it does

    def shortened(self, characters: int) -> "Query":
        """Return a copy with at most so much text: the part nearest to the question, or else the opening."""
        start = nearest_part(self.text, self.question, characters).start if self.question and characters else 0
        return replace(self, text=self.text[start : start + characters])


class Reading(NamedTuple):
    """What a reply says."""

    text: str
    kind: Kind = "span"
    support: Sequence[int] = ()  # the numbers of the clauses that it cites
    opinion: str | None = None


def _without_markup(reply: str) -> str:
    """Remove a caption such as 答案：, and quotation marks around the whole reply."""
    text = _CAPTION.sub("", reply).strip()
    quoted = _QUOTED.fullmatch(text.removesuffix("。"))
    return "".join(filter(None, quoted.groups())) if quoted else text


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _last_field(reply: str, name: str) -> tuple[str, str]:
    """Split a reply into its answer, and the value of a field that follows it as `name：value`."""
    *before, value = re.split(rf"[\s*]*{name}[\s*]*[:：]", reply)
    return (f"{name}：".join(before), value) if before else (value, "")


class TextFormat(ABC):
    """How one task's records become queries, and how replies become its predictions."""

    task: Task[Any, Any]
    asks = True  # False for summaries, which have no question
    quotes = True  # whether an answer should be a span of the text
    reply_tokens = 128  # enough for nearly every reference

    @abstractmethod
    def queries(self, record: Any) -> list[Query]: ...

    @abstractmethod
    def prediction(self, record: Any, reading: Reading) -> Any:
        """Return the task's prediction for one of the record's queries."""

    def shown(self, text: str) -> str:
        """Return a user's document as the model is shown it."""
        return text

    def read(self, reply: str, question: str) -> Reading:
        text = _without_markup(reply)
        return Reading(text, closed_kind(text, question) or "span")

    def has_words(self, query: Query, answer: str) -> bool:
        """Return whether the query's text has each part of an answer, whatever their punctuation and spacing."""
        text = _letters(_CLAUSE_NUMBER.sub("", query.text))
        return all(_letters(_CLAUSE_NUMBER.sub("", part)) in text for part in re.split("[;；]", answer))

    def decode(self, records: Iterable[Any], replies: Mapping[str, str]) -> dict[str, Any]:
        """Return predictions by id. A query that has no reply has no prediction."""
        return {
            query.id: self.prediction(record, self.read(replies[query.id], query.question))
            for record in records
            for query in self.queries(record)
            if query.id in replies
        }

    def check_prompt(self, prompt: str) -> None:
        wanted = {"text", "question"} if self.asks else {"text"}
        if set(_PLACEHOLDER.findall(prompt)) != wanted:
            needed = "{text} and {question}" if self.asks else "{text}, and no {question}"
            raise UserError(f"For the task {self.task.name}, model.prompt must have {needed}.")


def fill(prompt: str, query: Query) -> str:
    """Put a query into a prompt. Any other braces, in the prompt or in the document, stay as they are."""
    return _PLACEHOLDER.sub(lambda match: getattr(query, match[1]), prompt)


class CjrcFormat(TextFormat):
    """A reply is a quotation, 是, 否 or 无法回答."""

    task = cjrc.TASK

    def _query(self, text: str, question: cjrc.Question) -> Query:
        if not question.answers:
            return Query(question.id, text, question.text)
        answer = question.answers[0]
        if answer.kind is not cjrc.Kind.SPAN:
            return Query(question.id, text, question.text, WORDS[answer.kind.value])
        return Query(question.id, text, question.text, answer.text, answer.text if answer.text in text else "")

    def queries(self, record: cjrc.Judgment) -> list[Query]:
        return [self._query(record.text, question) for question in record.questions]

    def prediction(self, record: cjrc.Judgment, reading: Reading) -> str:
        return cjrc.CLOSED_ANSWERS.get(cjrc.Kind(reading.kind), reading.text)


def _numbered(sentences: Iterable[str]) -> str:
    return "".join(f"[{number}]{sentence}" for number, sentence in enumerate(sentences, start=1))


class Cail2020Format(TextFormat):
    """The clauses are numbered from 1. A reply is as for CJRC, followed by a line such as 依据：2,5."""

    task = cail2020.TASK

    def queries(self, record: cail2020.Question) -> list[Query]:
        query = Query(str(record.id), _numbered(record.sentences), record.question)
        if not record.labelled:
            return [query]
        answer = {"unknown": WORDS["unanswerable"], **WORDS}.get(record.kind, record.answer or "")
        support = ",".join(str(number) for number, flag in enumerate(record.supports, start=1) if flag)
        quotation = answer if record.kind == "span" and answer in query.text else ""
        return [replace(query, target=f"{answer}\n依据：{support}" if support else answer, quotation=quotation)]

    def shown(self, text: str) -> str:
        return _numbered(clauses(text))

    def read(self, reply: str, question: str) -> Reading:
        answer, cited = _last_field(reply, "依据")
        ranges = re.findall(r"(\d{1,5})(?:\]?\s*[-~–至]\s*\[?(\d{1,5}))?", cited)
        numbers = {number - 1 for first, last in ranges for number in range(int(first), int(last or first) + 1)}
        return super().read(_CLAUSE_NUMBER.sub("", answer), question)._replace(support=sorted(numbers - {-1}))

    def prediction(self, record: cail2020.Question, reading: Reading) -> cail2020.Prediction:
        answer = {"span": reading.text, "unanswerable": "unknown"}.get(reading.kind, reading.kind)
        facts = record.facts
        return cail2020.Prediction(answer, [facts[number] for number in reading.support if number < len(facts)])


class DuReaderFormat(TextFormat):
    """A reply is free text. To a yes-or-no question it is followed by a line such as 观点：是."""

    task = dureader.TASK
    quotes = False
    reply_tokens = 512

    def queries(self, record: dureader.Question) -> list[Query]:
        pages = (clean(f"{document.title}\n{document.text}") for document in record.documents)
        target = record.answers[0] if record.answers else None
        if target and record.opinions and record.opinions[0] in OPINIONS:
            target += f"\n观点：{OPINIONS[record.opinions[0]]}"
        return [Query(str(record.question_id), "\n\n".join(pages), record.question, target)]

    def read(self, reply: str, question: str) -> Reading:
        answer, stated = _last_field(reply, "观点")
        opinion = next((name for name, word in OPINIONS.items() if stated.strip(" *\n").startswith(word)), None)
        return super().read(answer, question)._replace(opinion=opinion)

    def prediction(self, record: dureader.Question, reading: Reading) -> dureader.Prediction:
        opinions = [reading.opinion] if reading.opinion and record.kind == "yes_no" else []
        return dureader.Prediction(record.question_id, [reading.text], record.question_type, opinions)


class SummaryFormat(TextFormat):
    """A reply is the summary."""

    task = sfzy.TASK
    asks = quotes = False
    reply_tokens = 512

    def queries(self, record: sfzy.Judgment) -> list[Query]:
        return [Query(record.id, record.text, target=record.summary or None)]

    def read(self, reply: str, question: str) -> Reading:
        return Reading(_without_markup(reply))

    def prediction(self, record: sfzy.Judgment, reading: Reading) -> str:
        return reading.text


def format_of(paper: str) -> TextFormat:
    """Return the format of the task of one of the package's papers."""
    if paper not in papers():
        raise unknown("paper whose task can be put to a language model, named", paper, papers())
    formats = (CjrcFormat(), Cail2020Format(), DuReaderFormat(), SummaryFormat())
    return next(text_format for text_format in formats if text_format.task is papers()[paper].task)
