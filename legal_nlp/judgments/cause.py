"""What a case is about: its cause of action, or its charges."""

import re
from collections.abc import Iterable, Iterator, Sequence

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parties import ROLE
from legal_nlp.judgments.undoing import revokes_suspension, set_aside

LONGEST = 30  # characters

_OFFENCE = r"(?:犯罪|(?![犯罪]|的[^食产医卫]|判处|被告|一案)(?:[^\W\d_]|、)|(?<=侵)犯){2,32}+罪"
_CHARGED = re.compile(rf"(?<![侵主从累初共罪原曾因前])犯有?(?!罪|数罪|新罪)({_OFFENCE}(?:[、和及与]{_OFFENCE}){{0,9}})")
_ONE_OFFENCE = re.compile(rf"[、和及与]?({_OFFENCE})")
_CONVICTS = re.compile("判决书?[，：](?:认定|以)")
_CASE = re.compile(r"(?<=纠纷)(?:[一两二]?案|(?=[，。]))|[一两二]案")
_AFTER_NAME = re.compile(
    r"(?:（[^（）]{0,80}）)*(?:等(?:[\d一二三四五六七八九十]{1,3}[人户名]|人)?)?"
    r"(?:之?间的?|因|为|关于|发生的?|不服|作出的|，)*"
)
_NAME_ENDING = re.compile(
    "(?<!损害)(?<!与)公司(?!利益|决议|解散|盈余|证照|合并|分立|[增减]资|登记|设立)|[支分]行|医院|分局|派出所|委员会"
    "|原、?被告|简称[^（）]{2,20}）"
)
_NO_CAUSE = re.compile(rf"{ROLE}|[\d，：；（）〓某×]|^[、与及和诉]|不服|[^公起上申]诉(?!讼)|作出|有限|本院|附带|提起")
_LABELLED = re.compile(r"案由\n?：?\n?(?:[^\n/>]{1,30}[/>]){0,6}([^\n/>*]{2,30}?(?:纠纷|争议|罪))(?=[\n。]|案号|$)")
_KEYWORD = re.compile(r"关键词\n?：?(?:民事|刑事)/?([^\n/]{2,20}?(?:纠纷|(?<!犯)罪))")


def charges(doc: NormalizedText, places: Iterable[range]) -> Iterator[range]:
    """Each once, and none that is quashed or is another case's."""
    seen = set()
    for place in places:
        words = doc.text[place.start : place.stop]
        undone = set_aside(words)
        if revokes_suspension(words):
            undone |= set(range(words.index("撤销"), max(words.find("缓刑"), words.find("假释"))))
        for listed in _CHARGED.finditer(doc.text, place.start, place.stop):
            for offence in _ONE_OFFENCE.finditer(doc.text, *listed.span(1)):
                if offence[1] not in seen and offence.start() - place.start not in undone:
                    seen.add(offence[1])
                    yield range(*offence.span(1))


def convicted_below(doc: NormalizedText, sentence: range) -> range:
    """What follows the charge, where one sentence tells of both that and the lower court's conviction."""
    found = _CONVICTS.search(doc.text, sentence.start, sentence.stop)
    return (
        range(found.end(), sentence.stop)
        if found and _CHARGED.search(doc.text, found.end(), sentence.stop)
        else sentence
    )


def cause_of_action(doc: NormalizedText, procedure: range, names: Sequence[str]) -> range | None:
    """The words between the last party and 一案. A party may go by a short name there, whose ending then tells it."""
    case = _CASE.search(doc.unquoted, procedure.start, procedure.stop)
    if not case:
        return None
    first = max(doc.sentence_at(case.start()).start, case.start() - 10 * LONGEST)
    named = [at + len(name) for name in names if (at := doc.text.rfind(name, first, case.start())) >= 0]
    shortened = [ending.end() for ending in _NAME_ENDING.finditer(doc.unquoted, first, case.start())]
    for ends in (named, named + shortened):
        link = _AFTER_NAME.match(doc.unquoted, max(ends), case.start()) if ends else None
        place = range(link.end(), case.start()) if link else range(0)
        if 2 <= len(place) <= LONGEST and not _NO_CAUSE.search(doc.words(place)):
            return place
    return None


def labelled_cause(doc: NormalizedText, heading: range) -> range | None:
    """As a database, an editor or a short form gives it, above the body."""
    found = _LABELLED.search(doc.text, 0, heading.stop) or _KEYWORD.search(doc.text, 0, heading.stop)
    return range(*found.span(1)) if found else None
