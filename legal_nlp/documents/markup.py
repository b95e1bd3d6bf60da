"""A web page's text: a line for each paragraph, and a tab between a row's cells."""

import re
from html.parser import HTMLParser
from typing import Any

_LINES = re.compile("article|blockquote|br|caption|center|d[dlt]|div|footer|h[1-6r]|header|li|[ou]l|p|pre|section|tr")
_HIDDEN = ("script", "style", "template", "title", "xml")
_WRAPPED = re.compile(r"(?<=[^\0-\x7f])[ \t]*+[\r\n][ \t\r\n]*(?=[^\0-\x7f])")  # the source's lines, within Chinese


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden_by: str | None = None
        self.preformatted = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.hidden_by = self.hidden_by or (tag if tag in _HIDDEN else None)
        self.preformatted |= tag == "pre"
        self.parts.append("\n" if _LINES.fullmatch(tag) else "\t" if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        self.hidden_by = None if tag == self.hidden_by else self.hidden_by
        self.preformatted &= tag != "pre"
        self.parts.append("\n" if _LINES.fullmatch(tag) or tag == "table" else "")

    def handle_data(self, data: str) -> None:
        if not self.hidden_by:
            self.parts.append(data if self.preformatted else re.sub(r"[ \t\r\n\xa0]+", " ", _WRAPPED.sub("", data)))


def text_of(page: str) -> str:
    parser = _Text()
    parser.feed(page)
    parser.close()
    lines = ("\t".join(map(str.strip, line.strip().split("\t"))) for line in "".join(parser.parts).split("\n"))
    return "\n".join(filter(None, lines))
