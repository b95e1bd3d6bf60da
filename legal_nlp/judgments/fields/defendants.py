"""The defendants of a criminal case, each with the sentence that is to be served after this decision."""

from dataclasses import replace
from decimal import Decimal

from legal_nlp.judgments.decisions.sentences import Penalty, Sentence, read_sentences
from legal_nlp.judgments.fields.base import Column, Extraction, Field, Source, describe_term
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Defendant, Fields
from legal_nlp.judgments.rules import sentences as rules
from legal_nlp.text.amounts import as_number


def _accused(layout: Layout) -> dict[str, range]:
    """Return the span of each defendant's name. Those who only answer a joined civil claim are left out."""
    doc, accused = layout.doc, {}
    criminal = bool(layout.type and "刑事" in doc.words(layout.type))
    for role, name in layout.parties:
        words = doc.words(role)
        if rules.ACCUSED.find(words) or (criminal and rules.BRINGS_REVIEW.find(words)):
            accused.setdefault(doc.written(name), name)
    # Some civil courts also call the defendant 被告人.
    convicts = any("罪" in order.text for order in layout.orders)
    return accused if criminal or convicts or not layout.type else {}


def _upheld_below(layout: Layout, names: list[str]) -> dict[str, Sentence]:
    """Return what is left of the decision below. A conviction may outlast its sentence."""
    upheld = {}
    for name, sentence in read_sentences(layout.appealed_orders, layout.party_index, names).items():
        heads = layout.review.heads_undoing(sentence.order, "criminal") if sentence.order else []
        named = ([m.names[0] for m in layout.party_index.by_name(head)] for head in heads)
        undoing = [head for head, whom in zip(heads, named, strict=True) if not whom or name in whom]
        if not undoing:
            upheld[name] = sentence
        elif all(rules.SENTENCE_ONLY.find(head) for head in undoing):
            upheld[name] = Sentence(sentence.offences)
    return upheld


def standing_sentences(layout: Layout, names: list[str]) -> dict[str, Sentence]:
    """Return each defendant's sentence: this court's, or else the one below that it leaves standing."""
    sentences = _upheld_below(layout, names) if layout.ruling else {}
    for name, own in read_sentences(layout.orders, layout.party_index, names).items():
        below = sentences.get(name, Sentence())
        sentences[name] = replace(own if own.is_passed() else below, offences=own.offences or below.offences)
    return sentences


def _to_serve(sentence: Sentence) -> Penalty | None:
    """Return the one penalty, or None if there are several that the decision does not combine."""
    penalties = [penalty for penalty in sentence.penalties if penalty.name not in ("无罪", "免予刑事处罚")]
    penalties = penalties or ([Penalty("罚金")] if sentence.fines else sentence.penalties[:1])
    return (
        penalties[0]
        if len(set(penalties)) == 1 and len(penalties) <= max(2 - (len(sentence.offences) > 1), 1)
        else None
    )


def _fine(sentence: Sentence) -> int | float | None:
    fines = sentence.fines or sentence.fines_before_combining
    if len(sentence.offences) < 2:
        fines = fines[:1]  # any other repeats it
    if not fines or None in fines:
        return None
    return as_number(sum((fine or 0 for fine in fines), Decimal(0)))


def _defendants(layout: Layout) -> Extraction:
    if not (accused := _accused(layout)):
        return Extraction([])
    sentences = standing_sentences(layout, list(accused))
    defendants, sources, warnings = [], [], []
    passes_sentence = not layout.reviews and layout.type and "判决" in layout.doc.words(layout.type)
    for name, name_span in accused.items():
        sentence = sentences.get(name, Sentence())
        penalty, span = _to_serve(sentence), sentence.span or name_span
        if not penalty and (sentence.penalties or (layout.ruling and passes_sentence)):
            warnings.append(f"the sentence of {name} could not be read")
        offences = [] if penalty and penalty.name == "无罪" else sentence.offences
        terms = (*penalty, sentence.suspended_months, _fine(sentence)) if penalty else (None,) * 5
        defendants.append(Defendant(name, offences, *terms, *layout.doc.locate(span)))
        sources.append(Source(span, sentence.rule if penalty else rules.ACCUSED.name, _describe(defendants[-1])))
    return Extraction(defendants, sources, warnings)


def _describe(defendant: Defendant) -> str:
    parts = ["、".join(defendant.offences)]
    if defendant.penalty and defendant.penalty != "罚金":
        parts.append(describe_term(defendant.penalty, defendant.months, defendant.days))
    if defendant.suspended_months:
        parts.append(describe_term("缓刑", defendant.suspended_months))
    if defendant.fine is not None:
        parts.append(f"罚金 {defendant.fine} CNY")
    details = ", ".join(filter(None, parts))
    return f"{defendant.name}: {details}" if details else defendant.name


def _lines(fields: Fields) -> list[str]:
    return [_describe(defendant) for defendant in fields.defendants]


DEFENDANTS = Field("defendants", _defendants, {"defendants": Column(str, _lines)})
