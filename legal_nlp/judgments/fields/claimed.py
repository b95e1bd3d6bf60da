"""The sums that the plaintiff asks for, each once. On appeal they are those of the claim at first instance."""

from legal_nlp.judgments.decisions.orders import parse_orders
from legal_nlp.judgments.decisions.payments import read_payments
from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource, total_in_yuan
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import ClaimedSum
from legal_nlp.judgments.rules import claims as rules
from legal_nlp.text.amounts import amounts, as_number

AMENDED = "the claim was amended in part, so the sums claimed are not given"


def _request_from(doc: NormalizedText, start: int, pleading: range) -> range:
    """Return the request that starts there: the rest of its sentence, and the numbered items that follow."""
    end = start
    for sentence in doc.iter_sentences(range(start, pleading.stop)):
        if end > start and doc.text[end - 1] not in "：；" and not rules.REQUEST_GOES_ON.find(doc.words(sentence)):
            break
        end = sentence.stop
    facts = rules.FACTS_FOLLOW.find(doc.unquoted, start, end)
    return range(start, facts.start() if facts else end)


def _find_request(doc: NormalizedText, pleading: range) -> tuple[range, str] | None:
    """Return the request and the rule that found it. A pleading in the older style tells its story first."""
    listing, *others = rules.REQUESTS
    if listed := listing.find(doc.unquoted, pleading.start, pleading.stop):
        return _request_from(doc, listed.end(), pleading), listing.name
    for rule in others:
        matches = list(rule.finditer(doc.unquoted, pleading.start, pleading.stop))
        if matches:
            # The items of one request may each repeat 判令, so it starts at the first whose words reach the last.
            requests = (_request_from(doc, match.end(), pleading) for match in matches[-20:])
            return next((span for span in requests if span.stop >= matches[-1].end()), range(0)), rule.name
    return None


def _first_pleading(doc: NormalizedText, section: range) -> range:
    """Return the section up to the sentence in which another party, or the court, speaks."""
    ends = rules.PLEADING_ENDS.find(doc.unquoted, section.start, section.stop)
    return range(section.start, max(doc.sentence_at(ends.start()).start, section.start)) if ends else section


def extract_claimed(layout: Layout) -> Extraction:
    """Return the sums of the request as it finally stood, or none if an amendment leaves that unclear."""
    doc, sections = layout.doc, layout.claim_sections()
    if not sections:
        return Extraction([])
    pleading = _first_pleading(doc, sections[0])
    amends = rules.AMENDS.find(doc.unquoted, pleading.start, pleading.stop)
    amendment = _request_from(doc, amends.start(), pleading) if amends else range(pleading.stop, pleading.stop)
    if not any(amounts(doc.words(amendment))):
        request = _find_request(doc, range(pleading.start, amendment.start))
    elif restates := rules.RESTATES.find(doc.unquoted, max(amendment.start - len("诉讼"), 0), amendment.stop):
        request = range(restates.end(), amendment.stop), rules.RESTATES.name
    else:
        return Extraction([], warnings=[AMENDED])
    if not request or not doc.trimmed(request[0]):
        return Extraction([])
    span, rule = request
    claims, sources = [], []
    for payment in read_payments(parse_orders(doc, span), layout.party_index):
        if payment.value is None:
            return Extraction([], warnings=[f"the sum {doc.verbatim(payment.span)} could not be read"])
        claims.append(ClaimedSum(as_number(payment.value), payment.currency, payment.kind, *doc.locate(payment.span)))
        sources.append(FieldSource(payment.span, rule))
    return Extraction(claims, sources)


CLAIMED = Field(
    "claimed", extract_claimed, {"claimed": FieldColumn(float, lambda fields: total_in_yuan(fields.claimed))}
)
