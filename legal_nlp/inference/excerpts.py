"""The parts of a judgment that may answer a question. A reader is given these, and nothing else."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.answers import where_to_read
from legal_nlp.judgments.records import Fields, SectionName
from legal_nlp.text.questions import YES_NO_MARKER

# What a question is about
ABOUT_A_PLEADING = re.compile(
    "主张|请求|诉请|诉求|要求|申请|提[出交供起]|[答抗]辩|辩[护解]|认为|建议|指控|[上抗起反]诉"
    "|(?<!名)称|说|陈述|索[赔要]|希望|想|异议|同意|愿意|[承自否]认|认可"
)
ABOUT_THE_PAST = re.compile("曾|原[审判来]|[一二]审|[另同]案|前[科罪案]|[此之以]前|[判处罚刑罪]过|上次|仲裁|释放|累犯")
_ABOUT_THE_ORDERS = re.compile(
    "(?<![审评谈研])判(?!断|决书|决?[中里前后时])|[并单]处|宣告|责令|准[予许]|驳回|维持|撤销"
)
_ABOUT_THE_OUTCOME = re.compile("支持|采[纳信]|适用")
_ABOUT_A_SUM = re.compile("多少|[数金]额")
_ABOUT_A_PENALTY = re.compile("罚金|[徒缓死]刑|拘役|管制(?!刀)|刑期")

_EARLIER_CONVICTION = re.compile(r"因犯?[^。；\n]{1,40}?罪[^。；\n]{0,60}?判处[^。；\n]*")
_PLEADINGS: tuple[SectionName, ...] = ("claims", "defence")


class Excerpt:
    """Some spans of a document, as one text with a line break between them."""

    def __init__(self, document: str, spans: Sequence[range]) -> None:
        self.spans = spans
        self.text = "\n".join(document[span.start : span.stop] for span in spans)
        self._starts = list(accumulate((len(span) + 1 for span in spans[:-1]), initial=0))

    def locate(self, start: int, end: int) -> list[range]:
        """Return the spans of the document that `text[start:end]` came from."""
        located = []
        for index in range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)):
            span, shift = self.spans[index], self.spans[index].start - self._starts[index]
            located.append(range(max(start + shift, span.start), min(end + shift, span.stop)))
        return [span for span in located if span]


def _without(whole: range, holes: Iterable[range]) -> tuple[range, ...]:
    spans, start = [], whole.start
    for hole in sorted(filter(None, holes), key=lambda hole: hole.start):
        spans.append(range(start, min(hole.start, whole.stop)))
        start = max(start, hole.stop)
    return tuple(filter(None, [*spans, range(start, whole.stop)]))


def _sections_left_out(fields: Fields, question: str) -> set[SectionName]:
    """Return the sections that cannot answer the question, because they are not the court's word on it."""
    present = {section.name for section in fields.sections}
    asks_whether = YES_NO_MARKER.search(question)
    if ABOUT_THE_PAST.search(question) or not fields.ruling:
        return set()
    about_the_ruling = _ABOUT_A_PENALTY.search(question) or (asks_whether and _ABOUT_THE_ORDERS.search(question))
    if about_the_ruling and not ABOUT_A_PLEADING.search(question):
        return present - {"ruling", "costs", "lower_court"}
    if not (asks_whether or _ABOUT_A_SUM.search(question)):
        return set()
    if _ABOUT_THE_OUTCOME.search(question):
        return set(_PLEADINGS)
    if ABOUT_A_PLEADING.search(question):
        return set()
    # A criminal court often adopts the facts of the indictment without repeating them.
    return {"defence"} if fields.defendants or "facts" not in present else set(_PLEADINGS)


def readable_spans(judgment: ParsedJudgment, fields: Fields, question: str) -> tuple[range, ...]:
    """Return the spans of the judgment in which to look for the answer.

    The appendix is never among them. Unless the question asks about those, nor are the parties' arguments for a yes, a
    no or a sum, a defendant's earlier convictions, and a decision below that did not stand.
    """
    text = judgment.doc.source
    if span := where_to_read(fields, question):
        return (span,)
    left_out = {"appendix", *_sections_left_out(fields, question)}
    holes = [range(section.start, section.end) for section in fields.sections if section.name in left_out]
    if not ABOUT_THE_PAST.search(question) and _ABOUT_A_PENALTY.search(question) and fields.ruling:
        holes += [range(*match.span()) for match in _EARLIER_CONVICTION.finditer(text, 0, fields.ruling.start)]
    if not ABOUT_THE_PAST.search(question) and fields.outcome in ("changed", "remanded") and len(left_out) > 1:
        holes += [range(*judgment.doc.locate(span)) for span in judgment.layout.decisions_below]
    return _without(range(len(text)), holes)
