"""The words of a ruling's item that repeat what it quashes, changes or refuses."""

import re

_EARLIER_RULING = re.compile("(撤销|变更|不予?核准)[^。；]{0,80}?(?:判决|裁定|原判|量刑|处罚|决定|判处)")
_REVOKES_SUSPENSION = re.compile("(?:缓刑|假释)(?:的|部分|[，。；]|$)|宣告.{0,12}缓刑")
_SUSPENSION = re.compile("缓刑[^，。；]*")
_CHANGED_TO = re.compile("[^即“：元]{0,20}?为")
_INSTEAD = re.compile("改判|[，；。]维持|变更为|[”，；。）]\n?改?为")
_BECOMES = re.compile(f"{_INSTEAD.pattern}|(?<=元)为(?!基|本金|限|标准|计)")
_REPEATS = re.compile("即|[“：（]")
_NEXT_ORDER = re.compile("[；。]|，(?:由|判令|责令|限|并?[由责]|[^，]{0,40}(?:返还|退还|赔偿|支付))")
_REPLACED = re.compile(
    "(?:“[^“”]{1,300}”，?|(?:刑罚|原判)[^。；]{1,60}?(?=减为)|(?<![^，。；])[^，。；]{1,80}?)(?:变更|[补更]正|调整|改|减)为"
    r"(?=[^。；]{0,80}?(?:\d|[一二两三四五六七八九十百千][年个万元]|徒刑))"
)
_REFUSED = re.compile(
    "驳回[^。；，]{0,160}(?:，[^。；，]{0,80}的)?(?:诉讼请求|请求|申请|诉请)"
    "|(?<![^，。；])[^，。；]{1,80}的(?:建议|申请|请求)，?(?:本院)?不予(?:采纳|准许|支持)"
)
_NOT_OWED = re.compile(
    "(?<![^，。；])(?![^，。；]{0,60}(?:如|若|逾期|到期))[^，。；]{0,60}?"
    "((?:无[需须]|(?<!拒)不[予必用]?)再?(?:向[^，。；]{1,30})?(?:支付|给付|赔偿|返还|退还|偿还)[^，。；]*)"
)


def revokes_suspension(words: str) -> bool:
    """Of another case's sentence, which itself stands."""
    earlier = _EARLIER_RULING.search(words)
    return bool(earlier and earlier[1] == "撤销" and _REVOKES_SUSPENSION.search(words[earlier.end() :][:80]))


def _undone(words: str) -> range:
    """Of an earlier ruling."""
    if not (earlier := _EARLIER_RULING.search(words)):
        return range(0)
    if revokes_suspension(words):
        suspension = _SUSPENSION.search(words, earlier.end())
        return range(*suspension.span()) if suspension else range(0)
    changes = earlier[1] == "变更"
    if changes and _CHANGED_TO.match(words, earlier.end()):
        return range(0)
    instead = (_BECOMES if changes else _INSTEAD).search(words, earlier.end())
    end = instead.start() if instead else 0 if changes else len(words)
    order = None if changes else _NEXT_ORDER.search(words, earlier.end(), end)
    return range(
        earlier.start(), order.start() if order and not _REPEATS.search(words, earlier.end(), order.end() + 1) else end
    )


def set_aside(words: str) -> set[int]:
    """Their places in the item."""
    spans = (
        found.span(pattern.groups) for pattern in (_REFUSED, _NOT_OWED, _REPLACED) for found in pattern.finditer(words)
    )
    return {*_undone(words), *(at for span in spans for at in range(*span))}
