"""The statutes that a court applies."""

import re
from collections.abc import Iterable

from legal_nlp.judgments.normalize import QUOTED, NormalizedText
from legal_nlp.judgments.records import Article, Statute
from legal_nlp.text.citations import citations

_LAW = re.compile(
    r"(?:法|法典|[通总细规]则|条例|解释|规定|意见|批复|答复|决定|纪要|公约|通知|修正案|安排)[》〉>]?"
    r"(?:（[^（）]*）|[一二三四五])*$"
)
_QUOTATION = re.compile(
    r"(?<=“)[^“”]{12,}+(?=”)|(?<=[简下]称)《[^《》]{2,30}》(?=）)"
)  # or a short name that is being given


def statutes_in(doc: NormalizedText, places: Iterable[range]) -> list[Statute]:
    """Each once, with its articles. Those that the quoted words of an article refer to are left out."""
    found: dict[str, Statute] = {}
    seen = set()
    for place in places:
        words = _QUOTATION.sub(lambda quoted: QUOTED * len(quoted[0]), doc.text[place.start : place.stop])
        for name, named, number, addition, start, end in citations(words):
            if not _LAW.search(name):
                continue
            key = name.removeprefix("中华人民共和国")
            if key not in found:
                found[key] = Statute(name, [], *doc.locate(place[named.start : named.stop]))
            cited = place[start:end]
            if number is not None and (key, number, doc.words(cited)) not in seen:
                seen.add((key, number, doc.words(cited)))
                found[key].articles.append(Article(number, addition, doc.verbatim(cited), *doc.locate(cited)))
    return list(found.values())
