"""A class for each kind of document, which knows where that kind has its parts."""

from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.kinds.court import find_outline, kind_of
from legal_nlp.judgments.kinds.published import PublishedCase, find_editors_headings
from legal_nlp.judgments.normalize import NormalizedText


def parse_layout(doc: NormalizedText) -> Layout:
    """Return the document's layout, as an instance of the class for its kind."""
    if headings := find_editors_headings(doc):
        return PublishedCase(doc, headings)
    if outline := find_outline(doc):
        layout = kind_of(doc, outline)(doc, outline)
        if layout.is_judgment():
            return layout
    return Layout(doc)
