"""A summary as a user is shown it: in labelled parts, with its evidence and any figure that the document lacks."""

from legal_nlp.inference.evidence import named
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.summary.composition import compose
from legal_nlp.judgments.summary.selection import Draft
from legal_nlp.papers.results import Summary, evidence_of
from legal_nlp.text.figures import unsupported


def _doubtful(summary: str, doc: NormalizedText) -> list[str]:
    # A line break may fall inside one of the document's figures, and the page has that figure whole.
    figures = unsupported(summary, doc.source) and unsupported(summary, f"{doc.source}\n{doc.text}")
    return list(dict.fromkeys(summary[figure.start : figure.end] for figure in figures))


def summary_of(text: str, own: Summary) -> Summary:
    """`own` is a model's summary of the text."""
    judgment = ParsedJudgment(text)
    summary, parts, places = compose(judgment, Draft(own.summary, [range(e.start, e.end) for e in own.evidence]))
    return Summary(
        summary, named(evidence_of(text, places), judgment.sections), _doubtful(summary, judgment.doc), parts
    )
