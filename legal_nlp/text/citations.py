"""Citations of statutes: each article with the statute that it belongs to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.text.numerals import GAP, NARROW, whole

SHORT_NAMES = {
    **{"民诉法": "民事诉讼法", "刑诉法": "刑事诉讼法", "行诉法": "行政诉讼法"},
    **dict.fromkeys(["道交法", "交通安全法"], "道路交通安全法"),
}
# The laws that courts also cite with no title marks.
_UNMARKED = (
    "刑法|民法典|民法通则|民法总则|(?:民事|刑事|行政)诉讼法|(?:劳动)?合同法|劳动法|侵权责任法|物权法|担保法|婚姻法|继承法|公司法|保险法"
    "|商标法|专利法|著作权法|反不正当竞争法|道路交通安全法|治安管理处罚法|行政处罚法|行政复议法|国家赔偿法|"
) + "|".join(SHORT_NAMES)
_NUMERAL = r"(?:\d{1,4}+|[一二两三四五六七八九十百千零〇○]{1,9}+)"
_ORDINAL = rf"{GAP}[（(]?{_NUMERAL}[）)]?{GAP}"
_DETAIL = rf"(?:[、，,及和与]?第?{_ORDINAL}(?:[、，,及和至]?第?{_ORDINAL}){{0,8}}?[款项目]|第[（(]{_NUMERAL}[）)])"
_TOKEN = re.compile(
    r"(?P<issuer>(?:最高人民(?:法院|检察院)[、 ]?|公安部、?|司法部、?){1,4})?"
    r"《(?P<title>(?:[^《》]|《[^《》]{1,60}》){2,120}+)》"
    rf"|(?P<unmarked>(?:中华人民共和国)?(?:{_UNMARKED}))(?={GAP}第)"
    rf"|(?P<marked>第)?{GAP}(?P<numbers>{_NUMERAL}(?:[、至]第?{_NUMERAL}){{0,9}}){GAP}"
    rf"(?:条|(?<=[^\d第].)(?=第{_NUMERAL}款))(?:之(?P<addition>[一二三四五六]))?{_DETAIL}{{0,9}}"
)
# What may stand between a statute and its articles: a version, the words of an article, and conjunctions.
_LINK = re.compile(
    r"(?:“[^“”]*+”|\"[^\"]*+\"|‘[^‘’]*+’|【[^【】]*+】|\[[^\[\]]*+\]|[（(](?:[^（()）]|[（(][^（()）]*+[）)])*+[）)]"
    r"|[之的]?规定|[该同本]法|该?解释|以及|[总分]则|[前后但][段书]|第.{1,3}[章节编]|[依参按][照据]|[\s、，,；;：:及和与并至的之中第])*+"
)


class Citation(NamedTuple):
    """A cited article, or a statute's title alone."""

    statute: str  # as written, or empty where the text does not say
    statute_span: range
    number: int | None  # of the article. None for a title alone
    addition: int | None  # the 1 of 第一百三十三条之一
    start: int
    end: int


def _numbers(listed: str, last: int) -> Iterator[int]:
    """Yield the listed article numbers, with each 至 range filled in. `last` is the article before the list."""
    for link, numeral in re.findall(rf"(至?)第?({_NUMERAL})", listed):
        if (number := whole(numeral)) is not None:
            yield from range(last + 1, number) if link and number - last < 10 else ()
            yield (last := number)


def citations(text: str) -> Iterator[Citation]:
    """Yield each cited title and article. An article belongs to the title before it, if a list joins the two."""
    text = text.translate(NARROW)
    statute, span, reached, last = "", range(0), 0, 0
    for token in _TOKEN.finditer(text):
        if not token["numbers"]:
            statute = (token["issuer"] or "").strip("、 ") + (token["title"] or token["unmarked"])
            span, reached = range(*token.span()), token.end()
            yield Citation(statute, span, None, None, *token.span())
            continue
        if not _LINK.fullmatch(text, reached, token.start()):
            statute, span = "", range(0)
        reached = token.end()
        if token["marked"] or statute:  # 三条 alone may count anything
            spanning = "至" * text.endswith("条至", 0, token.start())
            for number in _numbers(spanning + token["numbers"], last):
                yield Citation(statute, span, last := number, whole(token["addition"]), *token.span())


def _core(statute: str) -> str:
    name = re.sub(r"中华人民共和国|最高人民法院|[（(][^（()）]*(?:年|修[正订]|试行)[^（()）]*[）)]|\W", "", statute)
    return SHORT_NAMES.get(name, name)


def names_statute(name: str, statute: str) -> bool:
    """Return whether `name` refers to `statute`.

    A law needs its own name, as 合同法 is not 劳动合同法. The long title of any other statute may be abridged.
    """
    name, statute = _core(name), _core(statute)
    if name.endswith(("法", "法典")) or statute.endswith(("法", "法典")):
        return name == statute
    return set(name) - set("最高院司法") <= set(statute)
