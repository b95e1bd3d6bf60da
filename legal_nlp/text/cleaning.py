"""Clean web text of markup, URLs and control codes, and map offsets back to the original."""

import html
import re
from collections.abc import Iterator

# Tags go by name, so that a < b and <卖家中心> stay.
_BLOCKS = "blockquote|body|br|dd|div|dl|dt|h[1-6]|head|hr|html|img|li|ol|p|pre|table|tbody|td|th|thead|tr|ul"
_INLINE = "a|b|code|em|file|font|i|span|strong|sub|sup|u"
_TAG = r"</?(?:{})(?:\s[^<>\n=]*=[^<>\n]*| ?/?)>"
_GAP = "|".join([r"\s", _TAG.format(_BLOCKS), r"(?:https?://|www\.)[!#-;=?-~]+", "&nbsp;", "&#160;"])
_GARBAGE = r"[\x00-\x1f\x7f-\x9f\u200b-\u200f\ue000-\uf8ff\ufeff\ufffd]"
_FLAGS = re.IGNORECASE
_HAS_GAP = re.compile(_GAP, _FLAGS)
_DIRT = re.compile(rf"(?P<entity>&(?!nbsp;|#160;)#?\w{{1,8}};)|(?:{_GAP}|{_TAG.format(_INLINE)}|{_GARBAGE})++", _FLAGS)


def _replacement(match: re.Match[str]) -> str:
    if match["entity"]:
        return html.unescape(match[0])
    if match.start() == 0 or match.end() == len(match.string):
        return ""
    return "\n" if "\n" in match[0] else " " if _HAS_GAP.search(match[0]) else ""


def clean(text: str) -> str:
    """Remove tags, URLs and control codes. Line breaks stay, and any other gap becomes one space."""
    return _DIRT.sub(_replacement, text)


def _origins(text: str) -> Iterator[tuple[int, int]]:
    """Yield, for each character of `clean(text)`, the start and end in `text` that it came from."""
    done = 0
    for match in _DIRT.finditer(text):
        if (new := _replacement(match)) != match[0]:
            yield from ((i, i + 1) for i in range(done, match.start()))
            yield from (match.span() for _ in new)
            done = match.end()
    yield from ((i, i + 1) for i in range(done, len(text)))


def original_spans(text: str, spans: list[range]) -> list[tuple[int, int]]:
    """Map non-empty spans of `clean(text)` back to their start and end in `text`."""
    origins = list(_origins(text))
    return [(origins[span[0]][0], origins[span[-1]][1]) for span in spans]
