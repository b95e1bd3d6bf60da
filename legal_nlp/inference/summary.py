"""A summary in labelled parts. The structure says whose words are whose, and the model which of them matter."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from rapidfuzz.distance import LCSseq

from legal_nlp.inference.evidence import named
from legal_nlp.inference.quoting import Quoter
from legal_nlp.judgments.page import Page
from legal_nlp.judgments.passages import findings, reasons, verdicts
from legal_nlp.judgments.pleadings import earlier_decisions, pleadings
from legal_nlp.judgments.reading import Reading
from legal_nlp.papers.results import Label, Part, Summary, evidence_of
from legal_nlp.text.figures import unsupported

CAPTIONS: dict[Label, str] = {
    "case": "【案件】",
    "lower_court": "【原审裁判】",
    "claim": "【诉方主张】",
    "defence": "【辩方意见】",
    "finding": "【法院认定】",
    "ruling": "【裁判结果】",
    "other": "",
}
AGREEMENT = "【调解协议】"
# In characters. The whole, besides the ruling, grows with the judgment from SHORTEST to LONGEST.
SHORTEST, LONGEST = 340, 480
PARTIES, DECISION, CLAIM, DEFENCE, FINDING = 70, 110, 90, 60, 150
WORTH_SAYING = 0.55  # of a passage's weight and the model's preference together
SPEAKERS = 3  # on each side
ROLES, CHARGES = 4, 6


class Preference:
    """From 0 to 1, how much a model makes of a passage: by the places that it drew on, and the words that it used."""

    def __init__(self, page: Page, own: Summary) -> None:
        self.page, self.pairs = page, set(pairwise(own.summary))
        self.used = sorted({at for piece in own.evidence for at in range(piece.start, piece.end)})

    def __call__(self, place: range) -> float:
        start, end = self.page.locate(place)
        drawn_on = bisect_left(self.used, end) - bisect_left(self.used, start)
        pairs = set(pairwise(self.page.source[start:end]))
        return (drawn_on / max(end - start, 1) + len(pairs & self.pairs) / max(len(pairs), 1)) / 2


def _case(reading: Reading) -> tuple[str, list[range]]:
    """Put together from the fields, with the places that they stand at."""
    page, layout, causes = reading.page, reading.layout, reading.cause[:CHARGES]
    title = [layout.title] if layout.title else []
    heading = [
        place for place in (layout.court, layout.case_number, None if layout.published else layout.type) if place
    ]
    by_role: dict[str, list[range]] = {}
    for party in layout.parties:
        by_role.setdefault(page.written(party.role), []).append(party.name)
    sides, used = [], [*title, *heading, *causes]
    for role, names in islice(by_role.items(), ROLES):
        room = PARTIES // min(len(by_role), ROLES)
        shown = names[:1] + [name for n, name in enumerate(names[1:9], 2) if sum(map(len, names[:n])) <= room]
        sides.append(f"{role}：{'、'.join(map(page.written, shown))}{'等' * (len(shown) < len(names))}")
        used += shown
    sentences = [
        *map(page.written, title),
        "".join(map(page.written, heading)),
        "；".join(sides) + "；等" * (len(by_role) > ROLES),
        "案由：" * bool(causes) + "、".join(map(page.written, causes)) + "等" * (len(reading.cause) > CHARGES),
    ]
    return "".join(f"{sentence}。" for sentence in sentences if sentence), used


class Chooser:
    """The passages for each part, as places in the page."""

    def __init__(self, reading: Reading, own: Summary) -> None:
        self.reading, self.page = reading, reading.page
        self.quoter, self.preference = Quoter(self.page), Preference(self.page, own)
        self.facts = list(findings(reading))

    def _add(self, chosen: list[range], ranked: Iterable[range], room: int) -> None:
        """Whole passages, in their order, while they fit. None is said twice."""
        said = set(map(self.page.words, chosen))
        room -= sum(map(len, chosen))
        for place in ranked:
            if len(place) <= room and self.page.words(place) not in said:
                chosen.append(place)
                said.add(self.page.words(place))
                room -= len(place)

    def _pleaded(self, places: list[range], room: int, request_first: bool) -> Iterator[range]:
        """Each speaker's request, or the start of the statement. What is left of the room goes to the other."""
        shortened, speakers = self.quoter.shortened, list(islice(pleadings(self.page, places), SPEAKERS))
        room = max(room * (len(speakers) + 1) // (2 * len(speakers) or 1), DEFENCE * 2 // 3)
        for speaker, request, statement in speakers:
            if request and request.start <= speaker.stop:
                yield shortened(range(speaker.start, request.stop), room + len(speaker))
                if len(request) < room // 2:
                    yield shortened(statement, room)
            elif request_first and len(request) > room // 2 and "罪" not in self.page.words(request):
                yield from (speaker, shortened(request, room))
            else:
                yield shortened(statement, room + len(speaker) - min(len(request), room // 3))
                if len(request) <= room:
                    yield request

    def _finding(self, room: int) -> list[range]:
        """The chief reason, however long. Then what is worth most, what follows on from that, and the statutes."""
        reading = self.reading
        stated = list(reasons(reading))
        opinions = [each for each in stated if each.weight] or list(verdicts(reading)) or stated
        statutes = [reading.basis] if "《" in self.page.words(reading.basis) else []
        worth = {place: weight + self.preference(place) for place, weight in (*opinions, *self.facts)}
        if not worth:
            return [self.quoter.shortened(place, room) for place in statutes]
        chief = max(opinions or self.facts, key=lambda each: worth[each.place] - len(each.place) / (6 * FINDING)).place
        chosen = [self.quoter.shortened(chief, 2 * FINDING)]
        ranked = sorted(worth.keys() - {chief}, key=lambda place: (-worth[place], place.start))
        self._add(chosen, (place for place in ranked if worth[place] >= WORTH_SAYING), room)
        for before, place in pairwise(sorted(worth, key=lambda place: place.start)):
            if (
                before in chosen
                and place != chief
                and place.start - before.stop < 2
                and worth[place] >= WORTH_SAYING / 2
            ):
                self._add(chosen, [place], room)
        reasoned = {each.place for each in opinions}
        left_out = [place for place in ranked if place in reasoned and place not in chosen]
        if sum(len(place) for place in chosen if place in reasoned or place.start == chief.start) < room / 2:
            self._add(chosen, left_out, max(room, FINDING * 3 // 2))  # a bare conclusion says too little
        self._add(chosen, statutes, room)
        return chosen

    def parts(self, room: int) -> dict[Label, list[range]]:
        """Less those for which the judgment has nothing."""
        reading, merged = self.reading, self.quoter.merged
        retried = reading.layout.instance and reading.layout.instance[0] == "再审"
        decisions = earlier_decisions(reading)[-2 if retried else -1 :]
        claim = CLAIM if decisions or self.facts else CLAIM * 3 // 2  # facts found as charged are not told again
        places: dict[Label, list[range]] = {
            "lower_court": merged(self.quoter.shortened(decision, DECISION) for decision in decisions),
            "claim": merged(self._pleaded(reading.places("claims"), claim, request_first=True)),
            "defence": merged(self._pleaded(reading.places("defence"), DEFENCE, request_first=False)),
        }
        left = room - sum(len(place) for own in places.values() for place in own)
        places["finding"] = merged(self._finding(max(left, FINDING)))
        return {label: own for label, own in places.items() if own}

    def sentences(self) -> list[range]:
        """For a text with no structure: the whole sentences that the model made most of."""
        shortened = (self.quoter.shortened(sentence, LONGEST // 2) for sentence in self.page.sentences)
        liked = {place: self.preference(place) for place in shortened}
        least = max(liked.values(), default=0) / 2
        ranked = sorted((place for place in liked if liked[place] >= least), key=lambda place: -liked[place])
        chosen = ranked[:1]
        self._add(chosen, ranked, LONGEST)
        return self.quoter.merged(chosen)


def _wrote_its_own(own: Summary) -> bool:
    """As a generator does, where other models choose among the document's words."""
    opening, drawn_on = own.summary[:2000], "".join(piece.text for piece in own.evidence)[:20_000]
    return LCSseq.similarity(opening, drawn_on) < 0.7 * len(opening)


def _doubtful(summary: str, page: Page) -> list[str]:
    # A line break may fall inside one of the document's figures, and the page has that figure whole.
    figures = unsupported(summary, page.source) and unsupported(summary, f"{page.source}\n{page.text}")
    return list(dict.fromkeys(summary[figure.start : figure.end] for figure in figures))


def summary_of(text: str, own: Summary) -> Summary:
    """`own` is a model's summary of the text. The ruling is whole and verbatim, whatever the model made of it."""
    reading = Reading(text)
    page, chooser = reading.page, Chooser(reading, own)
    case, used = _case(reading)
    passages = chooser.parts(min(SHORTEST + len(text) // 25, LONGEST) - len(case))
    if not passages and not reading.ruling:
        if _wrote_its_own(own) or not (sentences := chooser.sentences()):
            evidence = named(own.evidence, reading.sections)
            return Summary(own.summary, evidence, own.unsupported, [Part("other", own.summary)])
        passages = {"other": sentences}
    parts = [Part("case", case)] if case else []
    parts += [Part(label, chooser.quoter.text(runs)) for label, runs in passages.items()]
    used += [run for runs in passages.values() for run in runs]
    if reading.ruling:
        parts.append(Part("ruling", page.verbatim(reading.ruling)))
        used.append(reading.ruling)
    captions = CAPTIONS | {"ruling": AGREEMENT} if reading.layout.settled else CAPTIONS
    summary = "\n".join(captions[part.label] + part.text for part in parts)
    evidence = evidence_of(text, (range(*page.locate(run)) for run in chooser.quoter.merged(used)))
    return Summary(summary, named(evidence, reading.sections), _doubtful(summary, page), parts)
