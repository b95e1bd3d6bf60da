"""Answer questions about what was decided from the outcome, the defendants and the judges."""

from collections.abc import Sequence

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.decision_topics import JUDGE_ROLES, SIDES, SOMEONE, DecisionQuery, decision_query
from legal_nlp.judgments.questions.field_answer import FieldAnswer, answer_at, sentences_round
from legal_nlp.judgments.records import Defendant, Fields
from legal_nlp.text.amounts import amounts
from legal_nlp.text.figures import quantities

IN_PART = "the claim was granted only in part"
NOT_ALL = "this holds for only some of the defendants"


def _part_of_sentence(words: str, defendant: Defendant, query: DecisionQuery) -> range | None:
    """Return where the words of a sentence give what is asked for, or None if they do not write it out."""
    if query.topic == "fine":
        return next(
            (range(start, end) for value, _, start, end in amounts(words) if value and float(value) == defendant.fine),
            None,
        )
    if query.topic == "sentence" and ("how_long" not in query.meanings or defendant.months is None):
        return range(len(words))
    penalty = "缓刑" if query.topic == "suspension" else defendant.penalty
    return next((range(figure.start, figure.end) for figure in quantities(words) if figure.unit == penalty), None)


def _of_sentence(
    judgment: ParsedJudgment, fields: Fields, query: DecisionQuery, named: Sequence[str]
) -> FieldAnswer | None:
    doc = judgment.doc
    if not fields.defendants:
        civil = fields.type and "民事" in fields.type and "刑事" not in fields.type
        return FieldAnswer("unanswerable", "defendants") if civil and query.topic != "fine" else None
    sources = judgment.extraction("defendants").sources
    asked = [pair for pair in zip(fields.defendants, sources, strict=True) if not named or pair[0].name in named]
    if not asked or not all(defendant.penalty for defendant, _ in asked) or judgment.layout.commutes:
        return None
    attribute = {"sentence": "penalty", "suspension": "suspended_months", "fine": "fine"}[query.topic]
    having = [(defendant, source) for defendant, source in asked if getattr(defendant, attribute)]
    warnings = [NOT_ALL] if 0 < len(having) < len(asked) else []
    if query.asks_whether:
        evidence = [sentences_round(doc, range(*doc.locate(source.span))) for _, source in having or asked]
        return FieldAnswer("yes" if having else "no", "defendants", (), list(dict.fromkeys(evidence)), warnings)
    spans = []
    for defendant, source in having:
        part = _part_of_sentence(doc.text[source.span.start : source.span.stop], defendant, query)
        if part is None:  # such as a fine that is the sum of several
            return None
        spans.append(range(*doc.locate(source.span[part.start : part.stop])))
    return answer_at(doc, "defendants", sorted(set(spans), key=lambda span: span.start), warnings)


def _prevailing_side(judgment: ParsedJudgment, fields: Fields, query: DecisionQuery) -> tuple[str, str] | None:
    """Return the side that won and the side that lost, in the terms of the question."""
    holders = judgment.layout.party_index.holders
    if fields.outcome in ("granted", "partly_granted", "dismissed"):
        return ("被告", "原告") if fields.outcome == "dismissed" else ("原告", "被告")
    if query.meanings & {"原告", "被告"} or ("claim" in query.meanings and not query.meanings & {"上诉人", "appeal"}):
        # On review, the trial's sides are known only by who is still to be paid.
        payees = {name for award in fields.awards for name in award.payees}
        plaintiffs_paid = payees and payees <= set(holders.get("原告", ()))
        return ("原告", "被告") if plaintiffs_paid and not fields.defendants else None
    if fields.outcome == "affirmed" and "上诉人" in holders:
        return "被上诉人", "上诉人"
    return ("被申请人", "申请人") if fields.outcome == "refused" and "申请人" in holders else None


def _of_winner(judgment: ParsedJudgment, fields: Fields, query: DecisionQuery, ruling: range) -> FieldAnswer | None:
    if not (sides := _prevailing_side(judgment, fields, query)):
        return None
    side = sides[0] if query.topic == "won" else sides[1]
    on_review = sides[0] == "原告" and judgment.layout.reviews
    claimed, awarded = (sum(record.value for record in records) for records in (fields.claimed, fields.awards))
    in_part = fields.outcome == "partly_granted" or (on_review and awarded < claimed)
    warnings = [IN_PART] if in_part else []
    if on_review and not query.asks_whether:
        return None
    if not query.asks_whether:
        names = judgment.layout.party_index.holders.get(side, [])
        spans = [range(party.start, party.end) for party in fields.parties if party.name in names]
        return FieldAnswer("span", "outcome", spans, [ruling], warnings) if spans else None
    asked = [name for name in SIDES if name in query.meanings] or ["上诉人" if "appeal" in query.meanings else "原告"]
    if len(asked) > 1 or asked[0] not in sides or ("wholly" in query.meanings and on_review):
        return None
    if in_part and "dismiss" in query.meanings and "wholly" not in query.meanings:
        return None  # a part of the claim was dismissed, and a part was not
    holds = asked[0] == side and not (in_part and "wholly" in query.meanings)
    return FieldAnswer("yes" if holds else "no", "outcome", (), [ruling], warnings)


def _of_judges(judgment: ParsedJudgment, fields: Fields, query: DecisionQuery) -> FieldAnswer | None:
    if not fields.judges or ("presiding" in query.meanings and len(fields.judges) > 1):
        return None  # a signature does not say which of a panel had charge of the case
    roles = [role for role in JUDGE_ROLES if role in query.meanings]
    judges = [judge for judge in fields.judges if not roles or judge.role.endswith(tuple(roles))]
    return answer_at(judgment.doc, "judges", [range(judge.start, judge.end) for judge in judges])


def answer_about_decision(judgment: ParsedJudgment, fields: Fields, question: str) -> FieldAnswer | None:
    """Return the answer, or None if the question asks for something else or the fields cannot tell."""
    named = []
    for name in sorted({defendant.name for defendant in fields.defendants}, key=len, reverse=True):
        if name in question:
            named.append(name)
            question = question.replace(name, SOMEONE)
    query = decision_query(question, fields.instance)
    if not query or ("someone" in query.meanings and not named):
        return None
    if query.topic == "judges":
        return _of_judges(judgment, fields, query)
    if not fields.ruling:
        return None
    ruling = range(fields.ruling.start, fields.ruling.end)
    if query.topic in ("sentence", "suspension", "fine"):
        if "上诉人" in query.meanings and not named:
            named = judgment.layout.party_index.holders.get("上诉人", [""])
        return _of_sentence(judgment, fields, query, named)
    if query.topic in ("won", "lost"):
        return _of_winner(judgment, fields, query, ruling)
    if fields.outcome not in ("affirmed", "changed", "remanded"):
        return None
    upheld_in_part = query.topic == "affirmed" and fields.outcome == "changed" and judgment.layout.review.upheld
    warnings = ["a part of the decision below was upheld"] if upheld_in_part else []
    return FieldAnswer("yes" if fields.outcome == query.topic else "no", "outcome", (), [ruling], warnings)
