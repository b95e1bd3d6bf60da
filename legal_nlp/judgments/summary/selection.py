"""Which spans of a judgment each part of its summary quotes."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import filterfalse, islice, pairwise
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Fields, Label
from legal_nlp.judgments.summary import rules
from legal_nlp.judgments.summary.decisions import contested_decision, decisions_below
from legal_nlp.judgments.summary.excerpts import Excerpter
from legal_nlp.judgments.summary.findings import FindingSelector
from legal_nlp.judgments.summary.passages import findings_below
from legal_nlp.judgments.summary.pleadings import Pleading, pleadings

# Budgets, in characters.
DECISION_BUDGET, CLAIM_BUDGET, DEFENCE_BUDGET, MIN_FINDING_BUDGET, FACT_BUDGET = 190, 90, 60, 240, 110
MAX_SPEAKERS = 3  # on each side
MAX_REQUESTS, MAX_ORDERS, MAX_FACTS = 4, 10, 3
MAX_CITED_ORDERS = 20  # of a decision whose items the ruling refers to by number


class Draft(NamedTuple):
    """A model's own summary."""

    text: str
    spans: list[range]  # in the document, of what it drew on


class Preference:
    """Score from 0 to 1 how much a model makes of a span, by the spans that it drew on and the words that it used."""

    def __init__(self, doc: NormalizedText, draft: Draft) -> None:
        self.doc, self.bigrams = doc, set(pairwise(draft.text))
        self.used = sorted({position for span in draft.spans for position in span})

    def __call__(self, span: range) -> float:
        start, end = self.doc.locate(span)
        drawn_on = bisect_left(self.used, end) - bisect_left(self.used, start)
        bigrams = set(pairwise(self.doc.source[start:end]))
        return (drawn_on / max(end - start, 1) + len(bigrams & self.bigrams) / max(len(bigrams), 1)) / 2


class Selector:
    """Select the excerpts for each part of one summary, as spans of the normalised text."""

    def __init__(self, parsed: ParsedJudgment, fields: Fields, draft: Draft) -> None:
        self.parsed, self.fields, self.doc = parsed, fields, parsed.doc
        self.excerpter, self.preference = Excerpter(self.doc), Preference(self.doc, draft)

    def _is_earlier_appeal(self, pleading: Pleading) -> bool:
        """Return whether the pleading is an appeal to another court, which this one only recounts."""
        appeal, court = rules.APPEALS_TO.find(self.doc.words(pleading.statement)), self.fields.court
        return bool(appeal and court and appeal["place"] not in court)

    def _pleaded(self, sections: list[range], budget: int, request_first: bool) -> Iterator[range]:
        """Yield each speaker's request and the start of the statement. They share one budget."""
        head, listed = self.excerpter.head, self.excerpter.listed
        speakers = list(islice(filterfalse(self._is_earlier_appeal, pleadings(self.doc, sections)), MAX_SPEAKERS))
        budget = max(budget * (len(speakers) + 1) // (2 * len(speakers) or 1), DEFENCE_BUDGET * 2 // 3)
        for speaker, request, statement, amendment in speakers:
            if amendment:
                yield from listed(amendment, budget, MAX_REQUESTS)
            if request and request.start <= speaker.stop:
                yield from listed(range(speaker.start, request.stop), budget + len(speaker), MAX_REQUESTS)
                if len(request) < budget // 2:
                    yield head(statement, budget)
            elif request_first and len(request) > budget // 2 and "罪" not in self.doc.words(request):
                yield from (speaker, *listed(request, budget, MAX_REQUESTS))
            else:
                yield head(statement, budget + len(speaker) - min(len(request), budget // 3))
                if len(request) <= budget:
                    yield request

    def _decided_below(self) -> list[range]:
        """Return each decision below. One whose words the judgment doesn't give is cited by its court and number."""
        decisions, runs = decisions_below(self.parsed), []
        by_number = rules.REFERS_TO_ITEMS.find(self.doc.words(self.parsed.ruling or range(0)))
        for court, orders in decisions:
            if by_number:
                excerpts = self.excerpter.listed(orders, 2 * DECISION_BUDGET, MAX_CITED_ORDERS, amounts_only=False)
            else:
                excerpts = self.excerpter.listed(orders, DECISION_BUDGET, MAX_ORDERS)
            runs += self.excerpter.merged([court, *excerpts])
        instances_below = {"二审": 1, "再审": 2}.get(self.fields.instance or "", 0)
        cited = contested_decision(self.parsed)
        if len(decisions) < instances_below and cited and not any(cited.stop - 1 in run for run in runs):
            runs.append(cited)
        return runs

    def _measures(self, sentences: list[range]) -> list[range]:
        """Return excerpts of the sentences that measure the offence: their total, or else the first few."""
        matches = ((span, list(rules.MEASURE_OF_OFFENCE.finditer(self.doc.words(span)))) for span in sentences)
        measured = [(span, span.start + ends[-1].end() - 1) for span, ends in matches if ends]
        totals = [(span, position) for span, position in measured if rules.SUMS_UP.find(self.doc.words(span))]
        return [
            excerpt
            for span, position in totals[-1:] or measured[:MAX_FACTS]
            for excerpt in self.excerpter.head_and_clause(span, position, FACT_BUDGET)
        ]

    def _add_measure_of_offence(self, parts: dict[Label, list[range]], facts: list[range]) -> None:
        """Add the sum, weight, injury or alcohol level that set the sentence, under whoever tells of it."""
        quoted_facts = [run for run in parts["finding"] if any(run.start in fact for fact in facts)]
        tells_of_offence = parts["claim"] or parts["lower_court"] or quoted_facts
        reasons = (self.doc.words(run) for run in parts["finding"] if run not in quoted_facts)
        if tells_of_offence and any(map(rules.MEASURE_OF_OFFENCE.find, reasons)):
            return
        below = findings_below(self.parsed)
        charges = [pleading.statement for pleading in pleadings(self.doc, self.parsed.spans("claims"))][:1]
        sources: dict[Label, list[range]] = {
            "finding": facts,
            "lower_court": below,
            "claim": [sentence for charge in charges if not below for sentence in self.doc.sentences_in(charge)],
        }
        for label, sentences in sources.items():
            if measures := self._measures(sentences):
                opening = self.excerpter.head(sentences[0], FACT_BUDGET // 2)
                parts[label] = self.excerpter.merged([opening, *measures, *parts[label]])
                return

    def parts(self, budget: int) -> dict[Label, list[range]]:
        """Return the excerpts of each part for which the judgment has words, but for the case and the ruling."""
        parsed, merged = self.parsed, self.excerpter.merged
        findings = FindingSelector(parsed, self.fields, self.excerpter, self.preference)
        below = self._decided_below()
        # Facts that are found as charged are not told again, so the charge gets more.
        claim_budget = CLAIM_BUDGET if below or findings.facts else CLAIM_BUDGET * 3 // 2
        parts: dict[Label, list[range]] = {
            "lower_court": below,
            "claim": merged(self._pleaded(parsed.spans("claims"), claim_budget, request_first=True)),
            "defence": merged(self._pleaded(parsed.spans("defence"), DEFENCE_BUDGET, request_first=False)),
        }
        left = budget - sum(len(run) for runs in parts.values() for run in runs)
        criminal = "刑" in (self.fields.type or "") or (self.fields.cause or "").endswith("罪")
        parts["finding"] = findings.select(max(left, MIN_FINDING_BUDGET), criminal)
        if criminal:
            self._add_measure_of_offence(parts, findings.facts)
        parts["finding"] = findings.issues_first(parts["finding"])
        return {label: runs for label, runs in parts.items() if runs}

    def sentences(self, budget: int) -> list[range]:
        """Return the whole sentences that the model made most of, for a text that is not laid out as a judgment."""
        sentences = (self.excerpter.head(sentence, budget // 2) for sentence in self.doc.sentences)
        scores = {span: self.preference(span) for span in sentences}
        threshold = max(scores.values(), default=0) / 2
        selected: dict[str, range] = {}
        for span in sorted(scores, key=lambda span: -scores[span]):
            text = self.doc.words(span)
            if not selected or (scores[span] >= threshold and len(span) <= budget and text not in selected):
                selected[text] = span
                budget -= len(span)
        return self.excerpter.merged(selected.values())
