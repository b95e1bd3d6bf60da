"""Find a text's figures (sums, terms, rates, dates and cited articles), and those that its source lacks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple, get_args

from legal_nlp.text.citations import citations, names_statute
from legal_nlp.text.numerals import ARABIC, DATE, GAP, NARROW, NUMBER, SMALL, value_of, whole
from legal_nlp.text.patterns import compile_for_search

Kind = Literal["sum", "term", "rate", "date", "article"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Value = tuple[Decimal | int | None, ...]

CURRENCIES = {
    **dict.fromkeys(["人民币", "RMB", "￥", "¥"], "CNY"),
    **dict.fromkeys(["美元", "美金", "USD", "US$", "$"], "USD"),
    **dict.fromkeys(["港元", "港币", "HK$"], "HKD"),
    **dict.fromkeys(["欧元", "€"], "EUR"),
    **dict.fromkeys(["英镑", "£"], "GBP"),
    **dict.fromkeys(["新台币", "台币"], "TWD"),
    **dict.fromkeys(["澳门元", "澳门币"], "MOP"),
    **{"日元": "JPY", "韩元": "KRW", "澳元": "AUD", "加元": "CAD", "新加坡元": "SGD", "卢布": "RUB", "泰铢": "THB"},
}
_CURRENCY = "|".join(map(re.escape, CURRENCIES))
_NAMED = "|".join(name for name in CURRENCIES if name.isalpha())
MEASURES = "尾斤吨克株棵只头件个条张份套台辆股人名户次米亩块支瓶粒片枚册字伏平立公千毫分"
_PENALTIES = "有期徒刑|拘役|管制|缓刑|缓期|剥夺政治权利|拘留"
_PARTS: dict[str, Decimal | int] = {
    "%": 1,
    "百分之": 1,
    "‰": Decimal("0.1"),
    "千分之": Decimal("0.1"),
    "‱": Decimal("0.01"),
}
_PARTS["万分之"] = _PARTS["‱"]
_DIGIT = r"[\d一二两三四五六七八九壹贰叁肆伍陆柒捌玖]"

_RATE = (
    rf"(?:(?P<period>[年月日])(?:化?利率|利?息|费率)?(?:[为按是]|按照)?{GAP})?"
    rf"(?:(?P<before_sign>{ARABIC}){GAP}(?P<sign>[%‰‱])|(?P<share>[百千万]分之){GAP}(?P<after_share>{NUMBER}))"
    rf"|(?P<interest>[年月])(?:利率|利?息|利)[为按是]?(?=[\d.一二两三四五六七八九壹贰叁]{{1,4}}[分厘])"
    rf"(?:(?P<fen>{NUMBER})分)?(?:(?P<li>{_DIGIT})(?:厘|(?![\d年月个万千百十])))?"
    rf"|(?P<times>{NUMBER}|双){GAP}倍|(?P<under>{SMALL})分之(?P<over>{SMALL})"
)
_TERM = (
    rf"(?P<endless>无期徒刑|死刑|剥夺政治权利终身)"
    rf"|(?:(?P<penalty>{_PENALTIES})(?:考验期限?|执行|期限)?[为各]?{GAP}|(?<![第\d.十百千]))"
    rf"(?=(?:{SMALL}|半){GAP}(?:年|个半?月|(?:个?工作)?日|天)|(?<=[刑役制]){SMALL}月)"
    rf"(?:(?P<years>{SMALL}){GAP}年{GAP}[零又]?)?(?P<half_year>半年|(?<=年)半)?"
    rf"(?:(?P<months>{SMALL}){GAP}个?(?P<half_month>半)?月{GAP}[零又]?)?(?:(?P<days>{SMALL}){GAP}(?:(?:个?工作)?日|天))?"
)
_SUM = (
    rf"(?:(?P<before>{_CURRENCY})[：:]?{GAP}[￥¥]?)?(?P<number>{NUMBER})(?:{GAP}[余多](?P<scale>[万亿])?)?"
    rf"(?:[（(][^（()）]{{1,20}}[）)](?=元))?{GAP}"
    rf"(?:(?P<after>{_NAMED})|(?P<yuan>[元圆]|块钱)(?P<trailing>{_NAMED})?"
    rf"(?:零?(?P<jiao>{_DIGIT})[角毛])?(?:零?(?P<cents>{_DIGIT})分(?!别))?"
    rf"|(?(before)|(?:(?<=[万亿])|(?<=[万亿][余多\d]))(?![{MEASURES}])))"
)
_FIGURE = compile_for_search(
    rf"(?P<dotted>(?<![\d.])(?:19|20)\d\d(?P<dot>[-./])[01]?\d(?P=dot)[0-3]?\d(?![\d.]))|{DATE}"
    rf"|(?P<only_month>{SMALL}){GAP}月{GAP}(?P<its_day>{SMALL}){GAP}[日号]|{_RATE}|{_TERM}|{_SUM}"
)
_BARE = re.compile(rf"{ARABIC}(?=[，,。；;、）)\s+=＋＝×]|$)")


class Figure(NamedTuple):
    """A sum, term, rate, date or cited article, with its offsets in the text.

    | kind | value | unit, or empty where the text gives none |
    | sum | the amount | its currency's ISO code |
    | term | months, days | the penalty |
    | rate | per cent, or a multiple | 年, 月 or 日; 倍 for a multiple |
    | date | year, month, day, as far as they are given | |
    | article | its number, and the 1 of 之一 | the statute |
    """

    kind: Kind
    value: Value
    unit: str
    start: int
    end: int


def _sum(match: re.Match[str]) -> tuple[Kind, Value, str] | None:
    amount = value_of(match["number"])
    named = match["after"] or match["trailing"] or match["before"]
    if amount is None:
        return None
    amount *= {"万": 10**4, "亿": 10**8}.get(match["scale"], 1)
    amount += Decimal(whole(match["jiao"]) or 0) / 10 + Decimal(whole(match["cents"]) or 0) / 100
    return "sum", (amount,), CURRENCIES[named] if named else "CNY" if match["yuan"] else ""


def _term(match: re.Match[str]) -> tuple[Kind, Value, str]:
    years, months, days = (whole(match[part]) or 0 for part in ("years", "months", "days"))
    months += 12 * years + 6 * bool(match["half_year"])
    return "term", (months, days + 15 * bool(match["half_month"])), match["penalty"] or ""


def _rate(match: re.Match[str]) -> tuple[Kind, Value, str]:
    if match["times"]:
        return "rate", (value_of(match["times"].replace("双", "二")),), "倍"
    if match["under"]:
        return "rate", (Decimal(100 * (whole(match["over"]) or 0)) / (whole(match["under"]) or 1),), ""
    if match["interest"]:  # 一分 is 1% a month, or 10% a year
        fen = (value_of(match["fen"] or "0") or 0) + Decimal(whole(match["li"]) or 0) / 10
        return "rate", (fen * (10 if match["interest"] == "年" else 1),), match["interest"]
    number = value_of(match["before_sign"] or match["after_share"])
    return "rate", (number and number * _PARTS[match["sign"] or match["share"]],), match["period"] or ""


def _read(match: re.Match[str]) -> tuple[Kind, Value, str] | None:
    if match["number"]:
        return _sum(match)
    if match["dotted"]:
        return "date", tuple(map(int, match["dotted"].split(match["dot"]))), ""
    if match["year"] or match["only_month"]:
        parts = match["year"], match["month"] or match["only_month"], match["day"] or match["its_day"]
        return "date", tuple(map(whole, parts)), ""
    if match["endless"]:
        return "term", (None, None), match["endless"]
    if match["sign"] or match["share"] or match["interest"] or match["times"] or match["under"]:
        return _rate(match)
    return _term(match) if match[0] else None


def quantities(text: str) -> Iterator[Figure]:
    """Yield the text's sums, terms, rates and dates."""
    for match in _FIGURE.finditer(text.translate(NARROW)):
        if read := _read(match):
            yield Figure(*read, *match.span())


def figures(text: str) -> list[Figure]:
    """Return the text's sums, terms, rates, dates and cited articles, in order."""
    cited = [citation for citation in citations(text) if citation.number is not None]
    articles = [
        Figure("article", (citation.number, citation.addition), citation.statute, citation.start, citation.end)
        for citation in cited
    ]
    return sorted([*quantities(text), *articles], key=lambda figure: figure.start)


def _units_by_value(text: str) -> dict[tuple[Kind, Value], set[str]]:
    """Return the units that the text gives each value. A date also counts in its less detailed forms."""
    known = defaultdict(set)
    for kind, value, unit, _, _ in figures(text):
        known[kind, value].add(unit)
        if kind == "date":
            year, month, day = value
            for part in ((year, month, None), (year, None, None), (None, month, day)):
                known[kind, part].add(unit)
    for number in _BARE.findall(text.translate(NARROW)):
        if (bare := value_of(number)) and bare >= 100:  # a list of costs often leaves 元 out
            known["sum", (bare,)].add("")
    return known


def _agrees(figure: Figure, unit: str) -> bool:
    """Return whether the same value with `unit`, found in the source, supports the summary's `figure`."""
    if figure.unit == unit:
        return True
    if "倍" in (figure.unit, unit):
        return False
    if not figure.unit:
        return True
    if figure.kind == "article":
        return not unit or names_statute(figure.unit, unit)
    return not unit and (figure.kind == "rate" or figure.unit == "CNY")


def unsupported(summary: str, text: str) -> list[Figure]:
    """Return the summary's figures that the text lacks. A summary may omit a unit, or give a date in less detail."""
    known = _units_by_value(text)
    return [
        figure
        for figure in figures(summary)
        if figure.unit not in (units := known.get((figure.kind, figure.value), set()))
        and not any(_agrees(figure, unit) for unit in units)
    ]
