"""Which passages each part of a summary quotes."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Label
from legal_nlp.judgments.summary.passages import findings, reasons, verdicts
from legal_nlp.judgments.summary.pleadings import earlier_decisions, pleadings
from legal_nlp.judgments.summary.quoting import Quoter

DECISION, UPHELD, CLAIM, DEFENCE, FINDING = 110, 190, 90, 60, 150  # the room of each part, in characters
WORTH_SAYING = 0.55  # of a passage's weight and the model's preference together
SPEAKERS = 3  # on each side
_UPHOLDS = re.compile("维持|驳回[^。；]{0,40}(?:上诉|再审|申诉)|撤回上诉")


class Draft(NamedTuple):
    """A model's own summary."""

    text: str
    places: list[range]  # in the document, of what it drew on


class Preference:
    """From 0 to 1, how much a model makes of a passage: by the places that it drew on, and the words that it used."""

    def __init__(self, doc: NormalizedText, draft: Draft) -> None:
        self.doc, self.pairs = doc, set(pairwise(draft.text))
        self.used = sorted({at for place in draft.places for at in place})

    def __call__(self, place: range) -> float:
        start, end = self.doc.locate(place)
        drawn_on = bisect_left(self.used, end) - bisect_left(self.used, start)
        pairs = set(pairwise(self.doc.source[start:end]))
        return (drawn_on / max(end - start, 1) + len(pairs & self.pairs) / max(len(pairs), 1)) / 2


class Chooser:
    """The passages for each part, as places in the doc."""

    def __init__(self, judgment: ParsedJudgment, draft: Draft) -> None:
        self.judgment, self.doc = judgment, judgment.doc
        self.quoter, self.preference = Quoter(self.doc), Preference(self.doc, draft)
        self.facts = list(findings(judgment))

    def _add(self, chosen: list[range], ranked: Iterable[range], room: int) -> None:
        """Whole passages, in their order, while they fit. None is said twice."""
        said = set(map(self.doc.words, chosen))
        room -= sum(map(len, chosen))
        for place in ranked:
            if len(place) <= room and self.doc.words(place) not in said:
                chosen.append(place)
                said.add(self.doc.words(place))
                room -= len(place)

    def _pleaded(self, places: list[range], room: int, request_first: bool) -> Iterator[range]:
        """Each speaker's request, or the start of the statement. What is left of the room goes to the other."""
        shortened, itemised = self.quoter.shortened, self.quoter.itemised
        speakers = list(islice(pleadings(self.doc, places), SPEAKERS))
        room = max(room * (len(speakers) + 1) // (2 * len(speakers) or 1), DEFENCE * 2 // 3)
        for speaker, request, statement, amendment in speakers:
            if amendment:
                yield from itemised(amendment, room)
            if request and request.start <= speaker.stop:
                yield from itemised(range(speaker.start, request.stop), room + len(speaker))
                if len(request) < room // 2:
                    yield shortened(statement, room)
            elif request_first and len(request) > room // 2 and "罪" not in self.doc.words(request):
                yield from (speaker, *itemised(request, room))
            else:
                yield shortened(statement, room + len(speaker) - min(len(request), room // 3))
                if len(request) <= room:
                    yield request

    def _add_sequels(self, chosen: list[range], worth: dict[range, float], room: int) -> None:
        """The passages that follow straight on from chosen ones."""
        for before, place in pairwise(sorted(worth, key=lambda place: place.start)):
            if before in chosen and place.start - before.stop < 2 and worth[place] >= WORTH_SAYING / 2:
                self._add(chosen, [place], room)

    def _finding(self, room: int) -> list[range]:
        """The chief reason, however long. Then what is worth most, what follows on from that, and the statutes."""
        judgment = self.judgment
        stated = list(reasons(judgment))
        opinions = [each for each in stated if each.weight] or list(verdicts(judgment)) or stated
        statutes = [judgment.basis] if "《" in self.doc.words(judgment.basis) else []
        worth = {place: weight + self.preference(place) for place, weight in (*opinions, *self.facts)}
        if not worth:
            return [self.quoter.shortened(place, room) for place in statutes]
        chief = max(opinions or self.facts, key=lambda each: worth[each.place] - len(each.place) / (6 * FINDING)).place
        chosen = [self.quoter.shortened(chief, 2 * FINDING)]
        ranked = sorted(worth.keys() - {chief}, key=lambda place: (-worth[place], place.start))
        self._add(chosen, (place for place in ranked if worth[place] >= WORTH_SAYING), room)
        self._add_sequels(chosen, worth | {chief: 0.0}, room)
        reasoned = {each.place for each in opinions}
        left_out = [place for place in ranked if place in reasoned and place not in chosen]
        if sum(len(place) for place in chosen if place in reasoned or place.start == chief.start) < room / 2:
            self._add(chosen, left_out, max(room, FINDING * 3 // 2))  # a bare conclusion says too little
        self._add(chosen, statutes, room)
        return chosen

    def _decided_below(self) -> Iterator[range]:
        """The last decision, or on retrial the last two. One that is upheld is the outcome, and has more room."""
        instance = self.judgment.layout.instance
        decisions = earlier_decisions(self.judgment)[-2 if instance and instance[0] == "再审" else -1 :]
        upheld = _UPHOLDS.search(self.doc.words(self.judgment.ruling or range(0)))
        for decision in decisions:
            yield from self.quoter.itemised(decision, UPHELD if upheld and len(decisions) == 1 else DECISION)

    def parts(self, room: int) -> dict[Label, list[range]]:
        """Less those for which the judgment has nothing."""
        judgment, merged = self.judgment, self.quoter.merged
        below = merged(self._decided_below())
        claim = CLAIM if below or self.facts else CLAIM * 3 // 2  # facts found as charged are not told again
        places: dict[Label, list[range]] = {
            "lower_court": below,
            "claim": merged(self._pleaded(judgment.spans("claims"), claim, request_first=True)),
            "defence": merged(self._pleaded(judgment.spans("defence"), DEFENCE, request_first=False)),
        }
        left = room - sum(len(place) for own in places.values() for place in own)
        places["finding"] = merged(self._finding(max(left, FINDING)))
        return {label: own for label, own in places.items() if own}

    def sentences(self, room: int) -> list[range]:
        """For a text with no structure: the whole sentences that the model made most of."""
        shortened = (self.quoter.shortened(sentence, room // 2) for sentence in self.doc.sentences)
        liked = {place: self.preference(place) for place in shortened}
        least = max(liked.values(), default=0) / 2
        ranked = sorted((place for place in liked if liked[place] >= least), key=lambda place: -liked[place])
        chosen = ranked[:1]
        self._add(chosen, ranked, room)
        return self.quoter.merged(chosen)
