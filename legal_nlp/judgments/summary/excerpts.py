"""Word-for-word excerpts of a judgment, with …… wherever something is left out."""

from collections.abc import Iterable
from itertools import pairwise

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.summary import rules
from legal_nlp.text.figures import quantities
from legal_nlp.text.sentences import whole_clauses, whole_numbers

ELLIPSIS = "……"
OVERRUN = 1.3  # a passage is finished, rather than cut, if it takes up to this many times its budget
MIN_ITEM_BUDGET, SENTENCE_BUDGET = 60, 300  # characters, like every budget
LONGEST_TAIL = 300  # characters


def names_amount(text: str) -> bool:
    """Return whether the text has a sum or a penalty's term, and is not about the costs of the case."""
    amounts = (figure.kind == "sum" or (figure.kind == "term" and figure.unit) for figure in quantities(text))
    return not rules.COSTS.find(text) and any(amounts)


def _cut_points(text: str, budget: int) -> list[int]:
    """Return where a quotation may stop: after a clause that says something, unless the next takes it back."""
    ends = (clause.stop for clause in whole_clauses(text)[:-1] if clause.stop > min(budget // 2, 25))
    return [end for end in ends if not rules.CONTRAST.find(text, end) and not rules.LEAD_IN.find(text[end - 5 : end])]


class Excerpter:
    """Shorten spans of one judgment to a budget of characters, never inside a number, a bracket or a title."""

    def __init__(self, doc: NormalizedText) -> None:
        self.doc = doc
        self._cuts: set[int] = set()  # where an excerpt stops before its passage does

    def _clauses(self, span: range) -> list[range]:
        return [span[clause.start : clause.stop] for clause in whole_clauses(self.doc.words(span))]

    def _mark_cut(self, span: range) -> range:
        kept = self.doc.trimmed(span)
        self._cuts.add(kept.stop)
        return kept

    def head(self, span: range, budget: int) -> range:
        """Return the first clauses that fit, up to the end of a sentence if one is near."""
        if len(span) <= budget * OVERRUN:
            return span
        text = self.doc.text[span.start : min(span.stop, span.start + 4 * budget)]
        ends = _cut_points(text, budget)
        full_stops = [end for end in ends if text[:end].rstrip("\n”）").endswith(("。", "；"))]
        near = [end for end in full_stops if budget / OVERRUN <= end <= budget * OVERRUN]
        if near or ends:
            return self._mark_cut(span[: min(near or ends, key=lambda end: abs(end - budget))])
        if len(text) == len(span):
            return span
        return self._mark_cut(span[: whole_numbers(text, range(budget)).stop])  # it has no punctuation

    def _tail_start(self, span: range, budget: int) -> int | None:
        """Return where the last clauses of about the budget's length can be read from without what precedes them."""
        costs = {}
        for clause in self._clauses(span):
            start = self.doc.trimmed(clause).start
            length = span.stop - start
            if length <= LONGEST_TAIL:
                opens_sentence = self.doc.sentence_at(start).start == start
                # After an ellipsis, a clause with no subject would seem to be said of whoever was named last.
                no_subject = not opens_sentence and rules.NO_SUBJECT.find(self.doc.words(clause).strip())
                costs[start] = abs(length / budget - 1) + (0 if opens_sentence else 0.4) + (1 if no_subject else 0)
        return min(costs, key=costs.__getitem__, default=None)

    def _statement_at(self, span: range, position: int) -> range:
        """Return the part of the span around the position that full stops or semicolons enclose."""
        ends = [clause.stop for clause in self._clauses(span) if rules.STATEMENT_END.find(self.doc.words(clause))]
        start = max((end for end in ends if end <= position), default=span.start)
        return range(start, min((end for end in ends if end > position), default=span.stop))

    def head_and_tail(self, span: range, budget: int) -> list[range]:
        """Return the opening of a passage, which says what it is about, and its last clauses, which conclude it."""
        if len(span) <= budget * OVERRUN:
            return [span]
        start = self._tail_start(span, budget * 3 // 4)
        if start is None:
            return [self.head(span, budget)]
        head, tail = self.head(span, budget // 4), [range(start, span.stop)]
        first, resumed = self._statement_at(span, span.start), self._statement_at(span, start)
        if first != resumed:
            # The subject of one statement must not seem to get the verdict of another, so each keeps its own.
            if len(first) <= budget // 2:
                head = first
            if start - resumed.start <= budget // 2:
                tail = [range(resumed.start, span.stop)]
            else:
                tail.insert(0, self.head(resumed, budget // 4))
        if tail[-1].start - head.stop < budget // 4:  # too little would be left out
            return [span]
        return tail if rules.QUOTES_LAW.find(self.doc.words(head)) else [head, *tail]

    def head_and_clause(self, span: range, position: int, budget: int) -> list[range]:
        """Return the opening of a passage, and the clause at the position with those that lead up to it."""
        if len(span) <= budget * OVERRUN:
            return [span]
        clauses = [clause for clause in self._clauses(span) if clause.start <= position]
        key = self.head(clauses[-1], budget)
        start = next((clause.start for clause in clauses if key.stop - clause.start <= budget * 2 // 3), key.start)
        return [self.head(span, budget // 3), self._mark_cut(range(start, key.stop))]

    def _items(self, span: range) -> list[range]:
        text = self.doc.words(span)
        outside_brackets = {clause.stop for clause in whole_clauses(text)}
        ends = [match.end() for match in rules.ITEM_END.finditer(text) if match.end() in outside_brackets]
        return [span[start:end] for start, end in pairwise([0, *ends, len(span)]) if start < end]

    def _item(self, item: range, budget: int) -> list[range]:
        """Shorten an item, but keep its last amount, which is the total or the balance where it has several."""
        if "判处" in self.doc.words(item):  # the term for one offence would pass for the whole sentence
            budget = max(budget, SENTENCE_BUDGET)
        amounts = [clause for clause in self._clauses(item) if names_amount(self.doc.words(clause))]
        return self.head_and_clause(item, amounts[-1].start, budget) if amounts else [self.head(item, budget)]

    def listed(self, span: range, budget: int, max_items: int, amounts_only: bool = True) -> list[range]:
        """Shorten a list of requests or orders item by item. After the first, those with no amount may be left out."""
        if len(span) <= budget * OVERRUN:
            return [span]
        first, *later = self._items(span)
        kept = [first, *(item for item in later if not amounts_only or names_amount(self.doc.words(item)))][:max_items]
        if len(kept) == 1 and not names_amount(self.doc.words(first)):
            return [self.head(span, budget)]
        if kept[-1].stop < span.stop:
            self._mark_cut(kept[-1])
        return [part for item in kept for part in self._item(item, max(budget // len(kept), MIN_ITEM_BUDGET))]

    def merged(self, spans: Iterable[range]) -> list[range]:
        """Return the spans in the text's order, with neighbours joined."""
        runs: list[range] = []
        for span in sorted(filter(None, map(self.doc.trimmed, spans)), key=lambda span: span.start):
            if runs and not self.doc.text[runs[-1].stop : span.start].strip("\n"):
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, span.stop))
            else:
                runs.append(span)
        return runs

    def text(self, runs: list[range]) -> str:
        """Return the runs as one quotation, which ends with an ellipsis unless it ends where its passage does."""
        text, end = ELLIPSIS.join(self.doc.written(run).rstrip("，,") for run in runs), runs[-1].stop
        ended = rules.SENTENCE_END.find(self.doc.text[max(end - 9, 0) : end]) or self.doc.text[end : end + 1] in "\n"
        return text if ended and end not in self._cuts else text.rstrip("；;") + ELLIPSIS
