"""Sums of money, each read whole or not at all.

`figures` also finds sums, but only to compare two texts, and the scores of saved runs depend on how it does. A value
that goes into a table needs more care: the reader here takes the longest run of numerals first, and then either
understands all of it or gives no value.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from legal_nlp.text import figures
from legal_nlp.text.numerals import GAP, NARROW, value_of, whole
from legal_nlp.text.patterns import compile_for_search

_CURRENCIES = figures.CURRENCIES | {
    "瑞士法郎": "CHF",
    "加拿大元": "CAD",
    "澳大利亚元": "AUD",
    "新西兰元": "NZD",
    "日币": "JPY",
    "韩币": "KRW",
    "越南盾": "VND",
    "林吉特": "MYR",
    "瑞典克朗": "SEK",
    "挪威克朗": "NOK",
    "丹麦克朗": "DKK",
}
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_NAMED = "|".join(name for name in _CURRENCIES if name.isalpha())
_DIGITS = "一二两三四五六七八九壹贰叁肆伍陆柒捌玖"
_SCALES = "十百千万亿拾佰仟"
_PLAIN_SCALES = str.maketrans("拾佰仟", "十百千")

# A 、 between digits may be a line break that a database replaced, unless the digits before it number an item.
_ARABIC = r"\d++(?:(?:[,，] ?|\.|(?<=[^\n：:；;。\d]\d)、|(?<=\d\d)、)\d++| \d{3}(?!\d))*+"
_CHINESE = rf"[{_DIGITS}十拾][{_DIGITS}〇○零{_SCALES}点]*+"
_RUN = rf"(?:{_ARABIC}|{_CHINESE})(?:{GAP}[{_SCALES}]++|(?<=[{_SCALES}零])零?(?:{_ARABIC}|{_CHINESE}))*+"
# The unit is optional, so that a run with none is passed over at once rather than tried again from its next numeral.
_AMOUNT = compile_for_search(
    rf"(?:(?P<before>{_CURRENCY})[：:]?{GAP}[￥¥]?)?(?P<number>{_RUN})(?:{GAP}[余多](?P<scale>[万亿])?)?"
    rf"(?:[（(][^（()）]{{1,20}}[）)](?=元))?"
    rf"(?:(?:{GAP}|(?<=\d)、(?=元))(?:(?P<after>{_NAMED})|(?P<yuan>[元圆]|块钱)(?P<trailing>{_NAMED})?"
    rf"(?:零?(?P<jiao>[\d{_DIGITS}])[角毛])?(?:零?(?P<cents>[\d{_DIGITS}])分(?!别))?))?"
)
_WELL_FORMED = re.compile(r"(?:\d+(?:[,，] ?\d{3})*|\d{1,3}(?: \d{3})+)(?:\.\d+)?")
_ENDS_IN_SCALE = re.compile(r"[万亿][余多\d]?$")
_ANNOUNCES_SUM = tuple("币费金款息计失付偿担")
_LONGEST = 40  # characters of a number


class Amount(NamedTuple):
    value: Decimal | None  # None if the numerals make no number
    currency: str | None  # an ISO code, or None where the text names none
    start: int
    end: int


def as_number(value: Decimal) -> int | float:
    """Return the value as JSON should have it: an integer if it is whole."""
    return int(value) if value == int(value) else float(value)


def _value(number: str) -> Decimal | None:
    """Return the value of numerals that may mix scripts, such as 12万3456.78 or 1万零500."""
    if _WELL_FORMED.fullmatch(number):
        return Decimal(re.sub("[,， ]", "", number))
    if not re.search(r"\d", number):
        return value_of(number)
    for mark, scale in (("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10)):
        head, separator, tail = number.partition(mark)
        if not separator:
            continue
        multiple = _value(head.strip()) if head else None
        rest = _value(tail.removeprefix("零")) if tail else Decimal(0)
        if multiple is None or rest is None or rest >= scale:
            return None
        return multiple * scale + (rest * scale / 10 if len(tail) == 1 else rest)  # 1万5 is 15,000
    return None


def _is_sum(match: re.Match[str]) -> bool:
    text, number = match.string, match["number"]
    if not (match["before"] or match["after"] or match["yuan"]):
        return bool(_ENDS_IN_SCALE.search(match[0])) and not text.startswith(tuple(figures.MEASURES), match.end())
    if number[0].isdigit() or match["before"] or match["jiao"] or match["cents"]:
        return True
    # 三元 is also a trade mark, a district and the end of many a name.
    quoted = text.endswith(("“", '"'), 0, match.start()) and text.startswith(("”", '"'), match.end())
    return not quoted and (len(number) > 1 or text.endswith(_ANNOUNCES_SUM, 0, match.start()))


def amounts(text: str) -> Iterator[Amount]:
    """Yield each sum of money in the text, in Arabic, Chinese or financial numerals or in a mixture of them."""
    for match in filter(_is_sum, _AMOUNT.finditer(text.translate(NARROW))):
        number = match["number"].translate(_PLAIN_SCALES)
        is_tail = re.match(r"0\d", number)  # of a number whose separator was garbled, as in 5?000
        value = None if is_tail or len(number) > _LONGEST else _value(number)
        if value is not None:
            value *= {"万": 10**4, "亿": 10**8}.get(match["scale"], 1)
            value += Decimal(whole(match["jiao"]) or 0) / 10 + Decimal(whole(match["cents"]) or 0) / 100
        named = match["after"] or match["trailing"] or match["before"]
        currency = _CURRENCIES[named] if named else "CNY" if match["yuan"] else None
        yield Amount(value, currency, *match.span())
