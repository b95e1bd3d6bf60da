"""Interpret a user's label as yes, no, no answer, or a span of the text. An ambiguous label is an error."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Literal

from legal_nlp.text.sentences import YEAR

Kind = Literal["span", "yes", "no", "unanswerable"]

_YES = {"yes", "true", "是", "是的", "对的", "對的", "√", "✓", "✔"}
_NO = {"no", "false", "否", "不是", "不是的", "不对", "不對", "不正确", "并非", "✗", "✘"}
_NONE = {"", "unknown", "unanswerable", "noanswer", "n/a", "na", "#n/a", "none", "null", "nan"}
_NONE |= {"未知", "不详", "不詳", "不明", "不知道", "不清楚", "不确定", "不适用", "空", "暂无"}
_NONE |= {"-", "--", "—", "——", "/", "\\", "?"}
_NOT_STATED = re.compile(
    "(?:(?:原文|文书|判决书?|文本|文|材料)中?)?(?:并?(?:未|没有?)(?:提及|提到|载明|记载|说明|写明|找到|写)"
    "|[无無][法从](?:回答|确定|判断|得知)|(?:[无無]|没有|未找到|找不到)(?:答案|相关(?:信息|内容)|此信息))"
)
# These are yes or no only to a question that asks for one. To another, 无 is no answer, and 1 a number.
_YES_IF_ASKED = {"y", "t", "1", "有", "有的", "对", "對", "正确", "属实", "已", "能", "可以", "会"}
_NO_IF_ASKED = {"n", "f", "0", "×", "x", "不", "非", "错", "错误", "不属实", "不能", "不可以", "不会"}
_NOTHING = {"无", "無", "没有", "沒有", "没", "未", "尚未", "并未", "均无"}
_WHETHER = re.compile(
    r"是否|有无|有無|有否|能否|可否|应否|与否|[吗嗎否][?？\s]*$|(?<!什)么[?？\s]*$|(.).?[不没]\1|没有[?？\s]*$"
)
_EITHER_WAY = re.compile(r"(.).?[不没](?=\1)|(?<=有)[无無]|没有(?=[?？\s]*$)")  # the 同不 of 同不同意
_ECHO = re.compile("(?:(?P<denial>[并尚]?(?:不|未|[无無]|没有?))|已经?|有)?(?P<words>.{1,8}?)[了过的]?")
_DENIED = re.compile("(?:不|未|[无無]|没有?)$")
_WHAT = re.compile("什么|甚麼|什麼|多少|多[久长大远高重]|[几幾哪谁誰啥]|(?<!任)何|怎")
_NEGATIVE = re.compile("是否(?:并?[不未没]|[无無])|(?:没有?|未|不)[^，,]*[吗嗎]")
_QUANTITY = re.compile(r"[数额量率金费价款息租期限次龄号级分比例年月日天]|多|\bhow\b|\bwh", re.IGNORECASE)
_TIME = re.compile("[时日期哪几久年月号天]")
_DIGITS, _UNITS = "零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖", "十百千万亿拾佰仟"
# What follows the last character of a quotation, or precedes its first, if that is only part of a number or a name.
_CONTINUES_AFTER = re.compile(
    rf"(?<=\d)(?:[\d万亿]|[.．]\d|[,，]\d{{3}}(?!\d))|(?<=[A-Za-z])[A-Za-z]|(?<=[某×])[某×]|(?<=[某×xX])\d(?![\d年月日时元万次])"
    rf"|(?<=[{_DIGITS}])[{_UNITS}]|(?<=[{_UNITS}])[{_DIGITS}{_UNITS}]"
)
_CONTINUES_BEFORE = re.compile(
    rf"(?<=\d)[\d万亿]|(?<=\d[.．])\d|(?<=\d[,，])\d{{3}}(?!\d)|(?<=\d[万亿])\d|(?<=[A-Za-z])[A-Za-z]"
    rf"|(?<=[{_UNITS}零])[{_DIGITS}{_UNITS}]|(?<=[{_DIGITS}])[{_UNITS}]"
)
_SHORT_NAME = re.compile("[一-鿿]{2,3}")
_MASKED_NAME_GOES_ON = re.compile("(?<=某)[甲乙丙丁戊己庚辛]")
# The tagger often joins one of these words to a name of two characters, as in 李华向.
_BESIDE_A_NAME = set(
    "向系与和及同于在为是对由给被把将已未不无应以等称诉因从自经曾又也即并或的之所共均到就则负借还欠犯持驾"
)
_NUMBER = re.compile(r"(\d{1,3}(?:[,，]\d{3})+(?!\d)|\d{1,18})([.．]\d{1,9})?([%％万亿])?")
_POWERS = {"%": -2, "％": -2, "万": 4, "亿": 8}
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?: ?日)?")


class LabelError(ValueError):
    """A label cannot be understood. The message says why, and how to fix it."""


def _normalize(label: str) -> str:
    folded = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    return folded.strip("。.!,;()[]【】“”\"'") or folded


def means_no_answer(label: str) -> bool:
    """Return whether the label says that there is no answer, whatever the question."""
    return _normalize(label) in _NONE or bool(_NOT_STATED.fullmatch(_normalize(label)))


def _kind_of_echo(label: str, question: str) -> Kind:
    """Recognise a yes or no that repeats the question's own words, as in 是否构成自首？构成。"""
    statement, match = _EITHER_WAY.sub("", question), _ECHO.fullmatch(label)
    if not match:
        return "span"
    candidates: list[tuple[str, Kind]] = [(label, "yes"), (match["words"], "no" if match["denial"] else "yes")]
    for words, kind in candidates:
        if words in statement:
            if _DENIED.search(statement, 0, statement.find(words)):
                raise LabelError(f"{label!r} may mean yes or no to {question!r}, which has a negation. Write yes or no")
            return kind
    return "span"


def kind_of(label: str, question: str) -> Kind:
    """Return the type of answer that a label gives to its question. Raises LabelError if that is ambiguous."""
    word = _normalize(label)
    if word in _YES or word in _NO:
        return "yes" if word in _YES else "no"
    asks_whether, asks_what = bool(_WHETHER.search(question)), bool(_WHAT.search(question))
    if means_no_answer(label):
        may_be_a_no = asks_whether and len(word) > 2 and word[1:].removeprefix("有") in question  # 是否适用缓刑？不适用
        if not may_be_a_no:
            return "unanswerable"
    elif word not in _YES_IF_ASKED | _NO_IF_ASKED | _NOTHING:
        return _kind_of_echo(word, question) if asks_whether and not asks_what else "span"
    elif asks_whether:
        double_negative = word in {*_NOTHING, "有", "不"} and _NEGATIVE.search(question)
        if not asks_what and not double_negative:
            return "yes" if word in _YES_IF_ASKED else "no"
    elif word in (_NOTHING if asks_what else ("无", "無")):
        return "unanswerable"
    elif word.isascii() and (asks_what or _QUANTITY.search(question)):
        return "span"
    raise LabelError(
        f"{label!r} may mean several things as an answer to {question!r}. Write yes or no, leave it empty for no "
        "answer, or give its `start` if it is a quotation"
    )


def closed_kind(answer: str, question: str) -> Kind | None:
    """Return whether a system's answer plainly says yes, no or that there is none, or else None.

    Unlike in a label, the question's own words are a span. A yes or no may go on, as in 是的，已退赃。
    """
    opening = re.split(r"[，,。：:\n]", answer.strip())[0]
    for words in [answer, opening] if opening else [answer]:
        word = _normalize(words)
        if word in _YES | _NO | _YES_IF_ASKED | _NO_IF_ASKED | _NOTHING or means_no_answer(words):
            with suppress(LabelError):
                kind = kind_of(words, question)
                is_plain = (
                    words is answer or kind == "unanswerable" or (word in _YES | _NO and _WHETHER.search(question))
                )
                if kind != "span" and is_plain:
                    return kind
    return None


def occurrences(quotation: str, text: str) -> list[int]:
    """Return each offset at which the quotation starts in the text, including overlapping ones."""
    return [match.start() for match in re.finditer(f"(?={re.escape(quotation)})", text)]


def stands_alone(span: range, text: str) -> bool:
    """Return false if the span is part of a longer number, Latin word or masked name, as 860元 is of 1860元."""
    edges = ((_CONTINUES_BEFORE, span.start), (_CONTINUES_AFTER, span.stop))
    return not any(joined.match(text, at) and not YEAR.match(text, at) for joined, at in edges)


def is_inside_a_name(span: range, text: str) -> bool:
    """Return whether the span is only a part of a person's name, as 王小 is of 王小明, and 张某 of 张某甲."""
    if not _SHORT_NAME.fullmatch(text, span.start, span.stop):
        return False
    if _MASKED_NAME_GOES_ON.match(text, span.stop):
        return True
    import rjieba  # its dictionary is slow to load

    end = max(span.start - 10, 0)
    for word, tag in rjieba.tag(text[end : span.stop + 10]):
        start, end = end, end + len(word)
        if tag.startswith("nr") and len(word) <= len(span) + 1 and start <= span.start and span.stop <= end:
            return bool(set(text[start : span.start] + text[span.stop : end]) - _BESIDE_A_NAME)
    return False


def _value(number: re.Match[str]) -> Decimal:
    digits = unicodedata.normalize("NFKC", number[1] + (number[2] or "")).replace(",", "")
    return Decimal(digits).scaleb(_POWERS.get(number[3], 0))


def _by_value(label: str, text: str) -> Iterator[range]:
    """Find a number or date by its value, since a spreadsheet turns 1,860.50 into 1860.5, and 24% into 0.24."""
    if date := _DATE.fullmatch(label):
        wanted = list(map(int, date.groups()))
        yield from (range(*match.span()) for match in _DATE.finditer(text) if list(map(int, match.groups())) == wanted)
    elif number := _NUMBER.fullmatch(label):
        yield from (range(*match.span()) for match in _NUMBER.finditer(text) if _value(match) == _value(number))


def _is_word(span: range, text: str) -> bool:
    return not any(text[max(at, 0) : at + 1].isalnum() for at in (span.start - 1, span.stop))


def _rank(span: range, text: str, support: Sequence[range], question: str) -> tuple[bool, ...]:
    """Return a sort key by which the occurrence that is more likely to be meant is the greater."""
    unit = text[span.stop : span.stop + 1] if text[span.stop - 1].isdigit() else ""
    return (
        any(span.start in quotation for quotation in support),
        not _DENIED.search(text, max(span.start - 2, 0), span.start),
        unit.isalpha() and unit in question,
        unit not in ("年", "月", "日", "时", "号"),
        len(span) == 1 and _is_word(span, text),
    )


def _is_in_a_date(span: range, text: str) -> bool:
    around = _DATE.finditer(text, max(span.start - 12, 0), span.stop + 12)
    return any(date.start() <= span.start and span.stop <= date.end() for date in around)


def find_span(label: str, text: str, support: Sequence[range] = (), question: str = "") -> range:
    """Locate a label. It prefers an occurrence that is in the support, not negated, and in the unit asked for."""
    literal = [range(start, start + len(label)) for start in occurrences(label, text)]
    for spans in (literal, _by_value(label, text)):
        alone = [span for span in spans if stands_alone(span, text) and not is_inside_a_name(span, text)]
        if label.isdecimal() and question and not _TIME.search(question):
            alone = [span for span in alone if not _is_in_a_date(span, text)]
        if alone:
            return max(alone, key=lambda span: _rank(span, text, support, question))
    if not literal:
        raise LabelError(f"{label!r} is not in the text. Copy it exactly")
    around = text[max(literal[0].start - 6, 0) : literal[0].stop + 6]
    raise LabelError(
        f"{label!r} is only a part of a number, a date or a name, in {around!r}. Copy it whole, or give its `start`"
    )


def span_at(label: str, text: str, start: int) -> range:
    """Locate a label at a given offset, which a program counts from 0 and a spreadsheet's FIND from 1."""
    for at in (start, start - 1):
        if at >= 0 and text.startswith(label, at):
            return range(at, at + len(label))
    there = text[start : start + len(label)]
    raise LabelError(f"the text has {there!r} at `start` {start}, and not {label!r}. Fix the number, or leave it out")
