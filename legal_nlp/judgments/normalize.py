"""Normalise a document for the rules, so that its line breaks, spaces and width of punctuation make no difference."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from legal_nlp.text.numerals import NARROW
from legal_nlp.text.patterns import compile_for_search, translator

QUOTED = "〓"  # the filler for words that a rule must not read
WIDEST_WRAP = 80  # characters: a document with a longer line was not wrapped to a page's width

_standardize = translator(NARROW | str.maketrans(",;:()?!﹙﹚﹕︰∶", "，；：（）？！（）：：："))
# Some databases put a 、 where a line ended.
_GAP = compile_for_search(r"(?<=。)[\s、；]+|(?:(?<=[：；，！？、])|(?<=。[”）]))[\s、]+|[\s\u200b\ufeff]+")
_QUOTATION = compile_for_search(
    r'“([^“”]{2,2000}+)”|(?<=[：定条明为即])(?<![欠借收字]条)["”]([^"“”\n]{2,1000}+)["”](?<![：定明为即].)'
    r"(?<![^欠借收字]条.)|《([^《》\n]{2,120}+)》"
)
_SENTENCE = re.compile(r"[^。！？\n]+[。！？]*[”’\"）]*")
_STOP_LEFT_OUT = compile_for_search("(?:答辩|结果|终结)(?=本院认为|经审理查明)|审理终结、")
_NEW_TOPIC = re.compile("本院认为|经审理查明|如不服本|本(?:判决|裁定)为终审")
_DOT_FOR_STOP = compile_for_search(r"(?<=[^\W\da-zA-Z_])(?<![一二三四五六七八九十])\.(?![\d.a-zA-Z])")
_DOT_IN_NAME = compile_for_search(
    "(?<=[一-鿿])(?<![一二三四五六七八九十])．(?=[一-鿿])(?![原被]告|本院)"
)  # as in a Uyghur name
_LOST_SPACE = re.compile(r"\?+")  # a wrong encoding turns the spaces of 审 判 长 into question marks
_LINE_BREAK = re.compile(r"[\n\r\v\f\u2028\u2029]")


def _blanked(quotation: re.Match[str]) -> str:
    """Return a quotation with a filler between its marks. A full stop that also ends the sentence stays."""
    words = quotation[0][1:-1]
    if "如不服本" in words or "。\n本院认为" in words:  # a mark that was never closed
        return quotation[0]
    goes_on = quotation.string.startswith(tuple("的之，、；。等为及和"), quotation.end())
    last = "。" if words[-1] == "。" and not goes_on else QUOTED
    return quotation[0][0] + QUOTED * (len(words) - 1) + last + quotation[0][-1]


def _with_standard_marks(source: str) -> str:
    """Return the text with full-width punctuation and ASCII digits, character for character."""
    if "?判?" in source:
        source = _LOST_SPACE.sub(lambda marks: " " * len(marks[0]), source)
    with_name_dots, count = _DOT_IN_NAME.subn("·", source) if "．" in source else (source, 0)
    dots_are_stops = count >= source.count("。")
    text = _standardize(source if dots_are_stops else with_name_dots)
    return _DOT_FOR_STOP.sub("。", text) if "." in text else text


def _gap_replacement(gap: re.Match[str], ends_short_line: bool) -> str:
    """Return what stands for a run of white space: a line break between paragraphs, a space between words, or ""."""
    before, after = gap.string[max(gap.start() - 2, 0) : gap.start()], gap.string[gap.end() : gap.end() + 1]
    if not before or not after:
        return ""
    if before[-1] in "。：；！？" or before in ("。”", "。）") or _NEW_TOPIC.match(gap.string, gap.end()):
        return "" if after in "）”" else "\n"
    if _LINE_BREAK.search(gap[0]):
        if ends_short_line or len(gap[0].replace("\r", "")) > 1:
            return "" if before[-1] in "，、" else "\n"
        if after.isdigit():
            return ""
    neighbours = before[-1] + after
    return " " if neighbours.isascii() and neighbours.isalnum() else ""


class NormalizedText:
    """A document's text in the form that the rules read, with a map back to the source.

    Attributes:
        source: The text as it was given.
        text: The same with full-width punctuation, ASCII digits, a line break between paragraphs and next to no other
            white space. A span is a range of this.
        unquoted: `text` with its quotations and titles blanked out, which leaves the court's own words.
        sentences: The span of each sentence.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        marked = _with_standard_marks(source)
        widest = max(map(len, marked.splitlines()), default=0)
        full_line = 0.75 * widest if 15 < widest <= WIDEST_WRAP else len(source) + 1
        self._starts, self._origins = [0], [0]  # of each run of characters that was kept, in `text` and in `source`
        pieces, line_start = [], 0
        for gap in _GAP.finditer(marked):
            piece = marked[self._origins[-1] : gap.start()] + _gap_replacement(
                gap, gap.start() - line_start < full_line
            )
            pieces.append(piece)
            self._starts.append(self._starts[-1] + len(piece))
            self._origins.append(gap.end())
            if _LINE_BREAK.search(gap[0]):
                line_start = gap.end()
        self.text = "".join(pieces) + marked[self._origins[-1] :]
        self.unquoted = _QUOTATION.sub(_blanked, self.text)
        edges = [0, *(match.end() for match in _STOP_LEFT_OUT.finditer(self.unquoted)), len(self.unquoted)]
        self.sentences = [
            range(*match.span())
            for start, end in pairwise(edges)
            for match in _SENTENCE.finditer(self.unquoted, start, end)
        ]
        self._sentence_starts = [sentence.start for sentence in self.sentences]

    def origin(self, position: int) -> int:
        """Return the offset in `source` of a position in `text`."""
        run = bisect_right(self._starts, position) - 1
        return self._origins[run] + position - self._starts[run]

    def trimmed(self, span: range) -> range:
        """Return the span without the white space and 、 at its ends."""
        words = self.text[span.start : span.stop]
        start = span.start + len(words) - len(words.lstrip("\n 、"))
        return range(start, start + len(words.strip("\n 、")))

    def locate(self, span: range) -> tuple[int, int]:
        """Return the span's start and end in `source`, without the white space round it."""
        span = self.trimmed(span)
        start = self.origin(span.start)
        return start, self.origin(span.stop - 1) + 1 if span else start

    def verbatim(self, span: range) -> str:
        """Return the span exactly as `source` has it."""
        return self.source[slice(*self.locate(span))]

    def written(self, span: range) -> str:
        """Return the span in the source's own characters, without the white space that `text` drops."""
        span = self.trimmed(span)
        words, verbatim = self.text[span.start : span.stop], self.verbatim(span)
        if len(words) == len(verbatim) and " " not in words and "\n" not in words:
            return verbatim
        kept = (position for position in span if self.text[position] != "\n" or self.text[position - 1].isalnum())
        return "".join(
            " " if self.text[position].isspace() else self.source[self.origin(position)] for position in kept
        )

    def words(self, span: range) -> str:
        """Return the span of `unquoted`."""
        return self.unquoted[span.start : span.stop]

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

    def sentence_at(self, position: int) -> range:
        """Return the sentence that holds the position, or else the last one before it."""
        return self.sentences[max(bisect_right(self._sentence_starts, position) - 1, 0)]

    def opens_paragraph(self, position: int) -> bool:
        return position == 0 or self.text[position - 1] == "\n"
