"""Find the earlier decisions of the case, where a judgment quotes or reports them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.rules import decisions as rules
from legal_nlp.judgments.segment.ending import closing_boundaries

_CONTEXT = 200  # characters before a decision that say whose it is
_BARE_LEAD = 8  # characters: with fewer before it, a decision concludes the sentence before


class DecisionBelow(NamedTuple):
    span: range  # of its orders, without the words that announce them and without the costs
    reasoned: bool  # it is given as the conclusion of that court's reasons, rather than reported
    announced: bool  # by words such as 判决如下


def _orders_from(doc: NormalizedText, start: int, section: range) -> range:
    """Return the orders that start at `start`, and that end before the costs or where the account goes on."""
    end = start
    for sentence in doc.iter_sentences(range(start, section.stop)):
        words = doc.words(sentence)
        if end > start and (rules.AFTER_DECISION.find(words) or not rules.IS_ORDER.find(words)):
            break
        end = sentence.stop
    runs_on = rules.APPEAL_RUNS_ON.find(doc.unquoted, start, end)
    return range(start, runs_on.start() if runs_on else end)


def _starts(doc: NormalizedText, sentence: range) -> Iterator[int]:
    for rule in (rules.DECIDES_BELOW, rules.REPORTS_DECISION):
        yield from (match.end() for match in rule.finditer(doc.unquoted, sentence.start, sentence.stop))
    words = doc.words(sentence)
    passes_sentence = "罪" in words and ("判处" in words or "刑事处" in words)
    if passes_sentence and (match := rules.SENTENCES_BELOW.find(doc.unquoted, sentence.start, sentence.stop)):
        yield match.end()


def find_decisions(doc: NormalizedText, sections: Iterable[range]) -> Iterator[DecisionBelow]:
    """Yield the decisions in the sections, in the order of the text. Requests and other cases are left out."""
    for section in sections:
        reached = section.start
        for sentence in doc.sentences_in(section):
            words = doc.words(sentence)
            if "判" not in words and "裁定" not in words and "刑事处" not in words:
                continue
            start = min(_starts(doc, sentence), default=None)
            if start is None or start < reached:
                continue
            before = doc.unquoted[max(sentence.start, start - _CONTEXT) : start]
            only_appraised = not before.endswith(("：", "\n")) and rules.APPRAISES.find(
                doc.unquoted, start, sentence.stop
            )
            if only_appraised or rules.NOT_THIS_CASE.find(before):
                continue
            if not (orders := _orders_from(doc, start, section)):
                continue
            reached = orders.stop
            _, *closing = closing_boundaries(doc, orders)
            span = doc.trimmed(range(start, closing[0].start if closing else orders.stop))
            reasoned = bool(rules.GIVES_BASIS.find(before)) or len(before) < _BARE_LEAD
            yield DecisionBelow(span, reasoned, announced=before.rstrip("\n").endswith(("判决：", "如下：")))
