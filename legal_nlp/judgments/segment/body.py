"""The segmenter of a judgment's body, which walks its sentences through a table of transitions."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.rules import body as rules
from legal_nlp.judgments.rules.rule import Rule
from legal_nlp.judgments.rules.transitions import Flag, Override, Transition
from legal_nlp.judgments.rules.triggers import OPENING, Trigger, match_trigger
from legal_nlp.judgments.segment.boundaries import Boundary


class TriggerSentence(NamedTuple):
    """A sentence that has a trigger."""

    start: int
    trigger: Trigger
    rule: str  # that found the trigger
    opening: str
    opens_paragraph: bool
    protested: bool
    before_findings: bool = False

    def meets(self, condition: Rule | Flag) -> bool:
        return bool(condition.find(self.opening)) if isinstance(condition, Rule) else getattr(self, condition)


class Segmenter:
    """Finds each change of section in the text between the parties and the ruling.

    Args:
        transitions: The table for this kind of document.
        overrides: The triggers that mean something else in this kind of document.
        on_appeal: Whether the lower court's findings may have been copied with their 本院, before the appeal is stated.
    """

    def __init__(
        self, transitions: Sequence[Transition], overrides: Sequence[Override] = (), on_appeal: bool = False
    ) -> None:
        self.transitions, self.overrides, self.on_appeal = transitions, overrides, on_appeal
        self._rows_for = cache(self._select_rows)

    def _select_rows(self, section: SectionName, trigger: Trigger) -> list[Transition]:
        return [row for row in self.transitions if section in row.sections and trigger in row.triggers]

    def transition(self, section: SectionName, sentence: TriggerSentence) -> Transition | None:
        """Return the first row of the table that applies to the sentence."""
        for row in self._rows_for(section, sentence.trigger):
            if all(map(sentence.meets, row.when)) and not any(map(sentence.meets, row.unless)):
                return row
        return None

    def _sentences(self, doc: NormalizedText, body: range) -> Iterator[TriggerSentence]:
        protested = "抗诉机关" in doc.unquoted[: body.stop]
        for span in doc.sentences_in(body):
            words = doc.words(span)
            if not (match := match_trigger(words)):
                continue
            trigger, rule = match
            for override in self.overrides:
                if trigger in override.triggers and override.rule.find(words[:OPENING]):
                    trigger, rule = override.replacement, override.rule
                    break
            yield TriggerSentence(
                span.start, trigger, rule.name, words[:OPENING], doc.opens_paragraph(span.start), protested
            )

    def _copied_until(self, sentences: Sequence[TriggerSentence], reasoning_start: int) -> int:
        """Return where the appeal is stated, if findings before that point are the lower court's, and else 0."""
        appeals = (s.start for s in sentences if s.trigger == "appeal" and rules.STATES_APPEAL.find(s.opening))
        start = next(appeals, 0) if self.on_appeal else 0
        return start if start < reasoning_start else 0

    def boundaries(self, doc: NormalizedText, body: range, section: SectionName) -> Iterator[Boundary]:
        """Yield the boundaries within `body`, which starts in `section`."""
        sentences = _mark_before_findings(list(self._sentences(doc, body)))
        reasoning = _announced_reasoning(doc, body, sentences)
        copied_until = self._copied_until(sentences, reasoning.start if reasoning else body.stop)
        section_start = body.start
        for sentence in sentences:
            if section == "lower_court" and sentence.trigger == "facts" and sentence.start < copied_until:
                continue
            if sentence is reasoning:
                yield Boundary(sentence.start, "reasoning", sentence.rule)
                return
            row = self.transition(section, sentence)
            if row and row.target and row.target != section:
                section, section_start = row.target, sentence.start
                yield Boundary(section_start, section, f"{sentence.rule} + transitions.{row.name}")
            elif section == "procedure" and rules.HEARING_ENDS.find(sentence.opening):
                section_start = sentence.start + len(sentence.opening)
                yield Boundary(section_start, "other", rules.HEARING_ENDS.name)  # unless a trigger follows at once
        if section not in ("reasoning", "lower_court"):  # a lower court's 本院 may have been copied as it stood
            yield from _unannounced_reasoning(doc, range(section_start, body.stop), section)


def _mark_before_findings(sentences: list[TriggerSentence]) -> list[TriggerSentence]:
    """Flag the sentences that come before this court announces its findings, or before the first defence."""
    findings = (n for n, s in enumerate(sentences) if s.trigger == "facts" and rules.NAMES_HEARING.find(s.opening))
    defences = (n for n, sentence in enumerate(sentences) if sentence.trigger == "defence")
    count = max(next(findings, 0), next(defences, 0))
    return [sentence._replace(before_findings=True) for sentence in sentences[:count]] + sentences[count:]


def _announced_reasoning(
    doc: NormalizedText, body: range, sentences: Sequence[TriggerSentence]
) -> TriggerSentence | None:
    """Return the sentence that opens this court's reasoning.

    本院认为 is also said of single exhibits, before the facts are found, and in words copied from a lower court.
    """
    opinions = [sentence for sentence in sentences if sentence.trigger == "reasoning"]
    if not opinions:
        return None
    before_last = [sentence for sentence in sentences if sentence.start < opinions[-1].start]
    facts = next((s.start for s in before_last if s.trigger == "facts" and rules.FINDS_FACTS.find(s.opening)), -1)
    grounds = max((s.start for s in before_last if s.trigger in ("appeal", "retrial")), default=0)
    decisions = (match.start() for match in rules.EARLIER_DECISION.finditer(doc.unquoted, body.start, body.stop))
    decided_below = max((start for start in decisions if start < grounds), default=-1)
    later = [opinion for opinion in opinions if opinion.start > max(facts, decided_below)]
    plain = [s for s in later if s.opens_paragraph and not rules.OPINION_IN_PASSING.find(s.opening)]
    if not plain or "焦点" in later[0].opening:
        plain = later
    return next((opinion for opinion in plain if not rules.ABOUT_EVIDENCE.find(opinion.opening)), plain[0])


def _unannounced_reasoning(doc: NormalizedText, last: range, section: SectionName) -> Iterator[Boundary]:
    """Yield where the last section turns to reasoning with no 本院认为, by stating the issue or deciding a point."""
    sentences = doc.sentences_in(last)
    candidates = [(rules.STATES_ISSUE, sentences), (rules.DECIDES_POINT, [] if section == "facts" else sentences[1:])]
    for rule, spans in candidates:
        for span in spans:
            if rule.find(doc.words(span[: 2 * OPENING])):
                yield Boundary(span.start, "reasoning", rule.name)
                return
