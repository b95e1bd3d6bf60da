"""A document as the patterns read it, whatever its line breaks, spaces and width of punctuation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from legal_nlp.text.numerals import NARROW

QUOTED = "〓"
WIDEST_WRAP = 80  # characters: a document with a longer line was not wrapped to a page's width

_MARKS = NARROW | str.maketrans(",;:()?!﹙﹚﹕︰∶", "，；：（）？！（）：：：")
# Some databases put a 、 where a line ended.
_GAP = re.compile(r"(?<=。)[\s、；]+|(?:(?<=[：；，！？、])|(?<=。[”）]))[\s、]+|[\s\u200b\ufeff]+")
_QUOTATION = re.compile(
    r'“([^“”]{2,2000}+)”|(?<=[：定条明为即])(?<![欠借收字]条)["”]([^"“”\n]{2,1000}+)["”](?<![：定明为即].)'
    r"(?<![^欠借收字]条.)|《([^《》\n]{2,120}+)》"
)
_SENTENCE = re.compile(r"[^。！？\n]+[。！？]*[”’\"）]*")
_STOP_LEFT_OUT = re.compile("(?:答辩|结果|终结)(?=本院认为|经审理查明)|审理终结、")
_NEW_TOPIC = re.compile("本院认为|经审理查明|如不服本|本(?:判决|裁定)为终审")
_DOT_FOR_STOP = re.compile(r"(?<=[^\W\da-zA-Z_])(?<![一二三四五六七八九十])\.(?![\d.a-zA-Z])")
_DOT_IN_NAME = re.compile(
    "(?<=[一-鿿])(?<![一二三四五六七八九十])．(?=[一-鿿])(?![原被]告|本院)"
)  # as in a Uyghur name
_LOST_SPACE = re.compile(r"\?+")  # a wrong encoding turns the spaces of 审 判 长 into question marks
_LINE_BREAK = re.compile(r"[\n\r\v\f\u2028\u2029]")


def _hidden(quotation: re.Match[str]) -> str:
    words = quotation[0][1:-1]
    if "如不服本" in words or "。\n本院认为" in words:  # a mark that was never closed
        return quotation[0]
    ends_sentence = words[-1] == "。" and not quotation.string.startswith(
        tuple("的之，、；。等为及和"), quotation.end()
    )
    return quotation[0][0] + QUOTED * (len(words) - 1) + ("。" if ends_sentence else QUOTED) + quotation[0][-1]


class NormalizedText:
    """`text` has full-width punctuation, ASCII digits, line breaks between paragraphs and next to no other white space.

    `own` is the same with quotations and titles blanked out: the words for which the court itself answers.
    Places are ranges of both, and `locate` gives them in `source`.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        spaced = _LOST_SPACE.sub(lambda marks: " " * len(marks[0]), source) if "?判?" in source else source
        named, dots = _DOT_IN_NAME.subn("·", spaced)
        marked = _DOT_FOR_STOP.sub("。", (named if dots < source.count("。") else spaced).translate(_MARKS))
        widest = max(map(len, marked.splitlines()), default=0)
        self._full_line = 0.75 * widest if 15 < widest <= WIDEST_WRAP else len(source) + 1
        self._starts, self._origins = [0], [0]  # of each run of characters that was kept
        pieces, line_start = [], 0
        for gap in _GAP.finditer(marked):
            piece = marked[self._origins[-1] : gap.start()] + self._stand_in(gap, gap.start() - line_start)
            pieces.append(piece)
            self._starts.append(self._starts[-1] + len(piece))
            self._origins.append(gap.end())
            line_start = gap.end() if _LINE_BREAK.search(gap[0]) else line_start
        self.text = "".join(pieces) + marked[self._origins[-1] :]
        self.unquoted = _QUOTATION.sub(_hidden, self.text)
        edges = [0, *(match.end() for match in _STOP_LEFT_OUT.finditer(self.unquoted)), len(self.unquoted)]
        self.sentences = [
            range(*match.span())
            for start, end in pairwise(edges)
            for match in _SENTENCE.finditer(self.unquoted, start, end)
        ]
        self._sentence_starts = [sentence.start for sentence in self.sentences]

    def _stand_in(self, gap: re.Match[str], line_length: int) -> str:
        before, after = gap.string[max(gap.start() - 2, 0) : gap.start()], gap.string[gap.end() : gap.end() + 1]
        if not before or not after:
            return ""
        if before[-1] in "。：；！？" or before in ("。”", "。）") or _NEW_TOPIC.match(gap.string, gap.end()):
            return "" if after in "）”" else "\n"
        if _LINE_BREAK.search(gap[0]) and (line_length < self._full_line or len(gap[0].replace("\r", "")) > 1):
            return "" if before[-1] in "，、" else "\n"
        if _LINE_BREAK.search(gap[0]) and after.isdigit():
            return ""
        return " " if (before[-1] + after).isascii() and (before[-1] + after).isalnum() else ""

    def origin(self, at: int) -> int:
        run = bisect_right(self._starts, at) - 1
        return self._origins[run] + at - self._starts[run]

    def trimmed(self, place: range) -> range:
        words = self.text[place.start : place.stop]
        start = place.start + len(words) - len(words.lstrip("\n 、"))
        return range(start, start + len(words.strip("\n 、")))

    def locate(self, place: range) -> tuple[int, int]:
        """The start and end in `source`, less the white space around it."""
        place = self.trimmed(place)
        start = self.origin(place.start)
        return start, self.origin(place.stop - 1) + 1 if place else start

    def verbatim(self, place: range) -> str:
        return self.source[slice(*self.locate(place))]

    def written(self, place: range) -> str:
        """In the source's own characters, without the white space that `text` drops."""
        kept = (at for at in self.trimmed(place) if self.text[at] != "\n" or self.text[at - 1].isalnum())
        return "".join(" " if self.text[at].isspace() else self.source[self.origin(at)] for at in kept)

    def words(self, place: range) -> str:
        return self.unquoted[place.start : place.stop]

    def iter_sentences(self, span: range) -> Iterator[range]:
        """Yield the sentences that overlap the span, cut to it."""
        first = max(bisect_right(self._sentence_starts, span.start) - 1, 0)
        for index in range(first, bisect_left(self._sentence_starts, span.stop)):
            sentence = self.sentences[index]
            if cut := range(max(sentence.start, span.start), min(sentence.stop, span.stop)):
                yield cut

    def sentences_in(self, span: range) -> list[range]:
        return list(self.iter_sentences(span))

    def split(self, span: range, marks: str) -> list[range]:
        """Return the pieces of a span, each of which ends with one of the marks or with the span."""
        pieces = re.compile(f"[^{marks}]+[{marks}]?").finditer(self.unquoted, span.start, span.stop)
        return [range(*piece.span()) for piece in pieces]

    def sentence_at(self, at: int) -> range:
        return self.sentences[max(bisect_right(self._sentence_starts, at) - 1, 0)]

    def opens_paragraph(self, at: int) -> bool:
        return at == 0 or self.text[at - 1] == "\n"
