"""The amounts, dates and article numbers in a text, by their values, in Chinese or in Arabic numerals."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_DIGITS = str.maketrans("〇○零一二两三四五六七八九壹贰叁肆伍陆柒捌玖点．", "0001223456789123456789..", ",")
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10**4, "亿": 10**8}
_DIGIT = "[〇○零一二两三四五六七八九壹贰叁肆伍陆柒捌玖]"
_SMALL = r"(?:\d{1,2}|[一二三四五六七八九十]{1,3})"
_ARABIC = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,20})(?:[.．]\d{1,6})?"
_CHINESE = rf"(?:{_DIGIT}|[十拾])(?:{_DIGIT}|[十拾百佰千仟万亿点]){{0,24}}"
_NUMBER = rf"(?:{_ARABIC}(?:[百千万亿]{{1,2}}\d{{0,4}}){{0,3}}|{_CHINESE})"
_YEAR = rf"\d{{4}}|[一二]{_DIGIT}{{3}}"
_FIGURE = re.compile(
    rf"第(?P<articles>{_NUMBER}(?:、第?{_NUMBER}){{0,9}})条"
    rf"|(?P<year>{_YEAR})年(?:(?P<month>{_SMALL})月(?:(?P<day>{_SMALL})[日号])?)?"
    rf"|(?P<only_month>{_SMALL})月(?P<its_day>{_SMALL})[日号]"
    rf"|(?P<amount>{_NUMBER})(?:[余多](?P<scale>[万亿])?)?[美欧港日]?[元圆]"
)


class Figure(NamedTuple):
    kind: str  # amount, date or article
    value: tuple[Decimal | None, ...]  # a date's is its year, month and day, as far as it gives them
    start: int
    end: int


def _sum(number: str, above: int = 1) -> Decimal:
    """`above` is the unit just before it. As in 三万五, one last digit counts tenths of that."""
    units = [(_UNITS[character], at) for at, character in enumerate(number) if character in _UNITS]
    if not units:
        digits = re.search(r"\d+(?:\.\d+)?", number)
        return Decimal(digits[0] if digits else 0) * (max(above // 10, 1) if len(number) == 1 else 1)
    unit, at = max(units)
    return (_sum(number[:at]) or 1) * unit + _sum(number[at + 1 :], unit)


def _value(number: str) -> Decimal:
    return _sum(number.translate(_DIGITS))


def figures(text: str) -> Iterator[Figure]:
    for match in _FIGURE.finditer(text):
        if match["articles"]:
            for number in match["articles"].replace("第", "").split("、"):
                yield Figure("article", (_value(number),), *match.span())
        elif match["amount"]:
            yield Figure("amount", (_value(match["amount"]) * _UNITS.get(match["scale"], 1),), *match.span())
        else:
            parts = match["year"], match["month"] or match["only_month"], match["day"] or match["its_day"]
            yield Figure("date", tuple(_value(part) if part else None for part in parts), *match.span())


def unsupported(summary: str, text: str) -> list[Figure]:
    """The summary's figures that the text lacks. A date may be given in less detail than the text's."""
    known = {(figure.kind, figure.value) for figure in figures(text)}
    for year, month, day in [value for kind, value in known if kind == "date"]:
        known |= {("date", part) for part in ((year, month, None), (year, None, None), (None, month, day))}
    return [figure for figure in figures(summary) if (figure.kind, figure.value) not in known]
