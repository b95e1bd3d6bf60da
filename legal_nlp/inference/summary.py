"""A summary as a user is shown it: in labelled parts, with its evidence and any figure that the document lacks."""

from legal_nlp.inference.evidence import label_sections
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.summary.composition import compose
from legal_nlp.judgments.summary.selection import Draft
from legal_nlp.papers.results import Summary, evidence_of
from legal_nlp.text.figures import unsupported


def _unsupported_figures(summary: str, doc: NormalizedText) -> list[str]:
    # A line break may fall inside one of the document's figures, and the normalised text has that figure whole.
    figures = unsupported(summary, doc.source) and unsupported(summary, f"{doc.source}\n{doc.text}")
    return list(dict.fromkeys(summary[figure.start : figure.end] for figure in figures))


def summary_of(text: str, draft: Summary) -> Summary:
    """Return the summary of a document in labelled parts, guided by a model's own summary of it."""
    judgment = ParsedJudgment(text)
    drawn_on = [range(piece.start, piece.end) for piece in draft.evidence]
    summary, parts, spans = compose(judgment, Draft(draft.summary, drawn_on))
    evidence = label_sections(evidence_of(text, spans), judgment.sections)
    warnings = [*judgment.fields().warnings, *draft.warnings]
    return Summary(summary, evidence, _unsupported_figures(summary, judgment.doc), parts, warnings)
