"""Numbers as judgments write them: in Arabic, Chinese or financial numerals, or in a mixture."""

import re
from decimal import Decimal
from functools import lru_cache

# Full-width digits and traditional numerals become the plain ones, one for one, so that offsets stay.
NARROW = str.maketrans("０１２３４５６７８９．％萬億圓兩貳參陸", "0123456789.%万亿圆两贰叁陆")
ZEROS = "〇○◯零0OoＯｏΟО"  # typists use any round character in a year
_DIGITS = "一二两三四五六七八九壹贰叁肆伍陆柒捌玖"
_SCALES = {"百": 100, "千": 10**3, "万": 10**4, "十万": 10**5, "百万": 10**6, "千万": 10**7, "亿": 10**8}
_PLAIN = str.maketrans(dict.fromkeys(ZEROS[:3] + ZEROS[5:], "零") | dict.fromkeys(",， \u3000\xa0"))

GAP = "[ \u3000\xa0]?"  # the space that a PDF may leave beside digits
ARABIC = (
    r"(?<!\d)(?:\d{1,3}(?:[,，] ?\d{3}(?!\d)){1,5}|\d{1,3}(?: \d{3}(?!\d)){1,3}(?= ?元)|\d{1,20}(?!\d))(?:\.\d{1,6})?"
)
CHINESE = rf"[{_DIGITS}十拾零][{_DIGITS}〇○零十拾百佰千仟万亿点]{{0,24}}+"
NUMBER = rf"(?:{ARABIC}(?:{GAP}[十百千万亿]{{1,2}}(?:\d{{1,4}}(?=[百千万元，。；]|$))?){{0,3}}|{CHINESE})"
SMALL = rf"(?:(?<!\d)\d{{1,3}}|[二三四五六七八九]?十[一二三四五六七八九]?|[廿卅][一二三四五六七八九]?|[{_DIGITS}])"
YEAR = rf"(?:(?<!\d)[12]\d{{3}}|(?:一九|二[{ZEROS}])[{ZEROS}一二三四五六七八九]{{2}})"
DATE = rf"(?P<year>{YEAR}){GAP}年(?:{GAP}(?P<month>{SMALL}|元){GAP}月(?:{GAP}(?P<day>{SMALL}){GAP}[日号])?)?"

_SCALED = re.compile(rf"(\d+(?:\.\d+)?)({'|'.join(_SCALES)})?")


@lru_cache(maxsize=4096)
def value_of(number: str) -> Decimal | None:
    """Return the numerals' value, or None if they make no number, as 三四十 does not."""
    plain = number.translate(_PLAIN).replace("卅", "三十").replace("元", "一")
    if scaled := _SCALED.fullmatch(plain):
        return Decimal(scaled[1]) * _SCALES.get(scaled[2], 1)
    if "点" in plain and plain[-1] in _SCALES:  # cn2an takes no unit after a decimal
        mantissa = value_of(plain[:-1])
        return mantissa and mantissa * _SCALES[plain[-1]]
    from cn2an import cn2an  # slow to import, and a command may need no Chinese numeral

    try:
        return Decimal(str(cn2an(plain if re.search("[1-9]", plain) else plain.replace("0", "零"), "smart")))
    except (ValueError, KeyError):
        return None


def whole(number: str | None) -> int | None:
    """Return the numerals' value as an integer, or None if there are none or they make no number."""
    value = value_of(number) if number else None
    return None if value is None else int(value)
