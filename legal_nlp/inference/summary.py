"""A summary as a user is shown it: in labelled parts, with its evidence and any figure that the document lacks."""

from legal_nlp.inference.evidence import named
from legal_nlp.judgments.page import Page
from legal_nlp.judgments.reading import Reading
from legal_nlp.judgments.summary.choosing import Draft
from legal_nlp.judgments.summary.composing import compose
from legal_nlp.papers.results import Summary, evidence_of
from legal_nlp.text.figures import unsupported


def _doubtful(summary: str, page: Page) -> list[str]:
    # A line break may fall inside one of the document's figures, and the page has that figure whole.
    figures = unsupported(summary, page.source) and unsupported(summary, f"{page.source}\n{page.text}")
    return list(dict.fromkeys(summary[figure.start : figure.end] for figure in figures))


def summary_of(text: str, own: Summary) -> Summary:
    """`own` is a model's summary of the text."""
    reading = Reading(text)
    summary, parts, places = compose(reading, Draft(own.summary, [range(e.start, e.end) for e in own.evidence]))
    return Summary(summary, named(evidence_of(text, places), reading.sections), _doubtful(summary, reading.page), parts)
