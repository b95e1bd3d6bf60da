"""The defendants of a criminal case, each with the sentence that is to be served after this decision."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal

from legal_nlp.judgments.decisions.orders import parse_orders
from legal_nlp.judgments.decisions.sentences import CriminalSentence, Penalty, Person, read_sentences
from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource, describe_term
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Defendant, Fields
from legal_nlp.judgments.rules import sentences as rules
from legal_nlp.text.amounts import as_number


def _candidates(layout: Layout) -> dict[Person, tuple[range, bool]]:
    """Return each party that may be a defendant, with its name's span and whether its role leaves no doubt."""
    doc, criminal = layout.doc, "刑事" in layout.document_type
    if layout.document_type and not criminal and not any("罪" in order.text for order in layout.orders):
        return {}  # some civil courts also call the defendant 被告人
    candidates: dict[Person, tuple[range, bool]] = {}
    namesakes: Counter[str] = Counter()
    for role, span in layout.parties:
        accused = bool(rules.ACCUSED.find(doc.words(role)))
        if accused or (criminal and rules.MAY_BE_ACCUSED.find(doc.words(role))):
            name = doc.written(span)
            candidates[Person(name, namesakes[name])] = span, accused and not namesakes[name]
            namesakes[name] += 1
    return candidates


def _left_standing(layout: Layout, people: list[Person]) -> dict[Person, CriminalSentence]:
    """Return what the ruling leaves of the decision below. A conviction may outlast its sentence."""
    standing: dict[Person, CriminalSentence] = {}
    if layout.commutes:
        for span in layout.decisions_below:
            below = read_sentences(parse_orders(layout.doc, span), layout.party_index, people)
            standing |= {
                person: CriminalSentence(sentence.offences) for person, sentence in below.items() if sentence.offences
            }
    for person, sentence in read_sentences(layout.appealed_orders, layout.party_index, people).items():
        quashing = []
        for head in layout.review.heads_quashing(sentence.order, "criminal") if sentence.order else []:
            named = [mention.names[0] for mention in layout.party_index.by_name(head)]
            if not named or person.name in named:
                quashing.append(head)
        if not quashing:
            standing[person] = sentence
        elif all(map(rules.SENTENCE_ONLY.find, quashing)):
            standing[person] = CriminalSentence(sentence.offences)
    return standing


def _sentences(layout: Layout, people: list[Person]) -> dict[Person, CriminalSentence]:
    """Return each defendant's sentence: this court's, or else the one below that it leaves standing."""
    sentences = _left_standing(layout, people) if layout.ruling else {}
    for person, own in read_sentences(layout.orders, layout.party_index, people).items():
        below = sentences.get(person, CriminalSentence())
        sentences[person] = replace(own if own.order else below, offences=own.offences or below.offences)
    return sentences


def _to_serve(sentence: CriminalSentence) -> Penalty | None:
    """Return the one penalty, or None if there is one for each of several offences and nothing combines them."""
    terms = [penalty for penalty in sentence.penalties if penalty.name not in ("无罪", "免予刑事处罚")]
    if not terms and sentence.fines:
        return Penalty("罚金")
    if not terms:
        return min(sentence.penalties, key=lambda penalty: penalty.name == "无罪", default=None)
    only_repeated = len(set(terms)) == 1 and len(sentence.offences) < 2
    return terms[0] if len(terms) == 1 or only_repeated else None


def _fine(sentence: CriminalSentence) -> int | float | None:
    fines = sentence.fines or sentence.fines_before_combining
    if len(sentence.offences) < 2 and sentence.fines:
        fines = fines[:1]  # any other repeats it
    if not fines or None in fines:
        return None
    return as_number(sum(filter(None, fines), Decimal(0)))


def _defendants(layout: Layout) -> Extraction:
    if not (candidates := _candidates(layout)):
        return Extraction([])
    sentences = _sentences(layout, list(candidates))
    any_certain = any(certain for _, certain in candidates.values())
    must_sentence = layout.ruling and not layout.reviews and "判决" in layout.document_type
    defendants, sources, warnings = [], [], []
    for person, (name_span, certain) in candidates.items():
        if not certain and person not in sentences and (any_certain or person.namesakes):
            continue
        sentence = sentences.get(person, CriminalSentence())
        penalty, span = _to_serve(sentence), sentence.span or name_span
        if not penalty and (sentence.order or must_sentence):
            warnings.append(f"the sentence of {person.name} could not be read")
        offences = [] if penalty and penalty.name == "无罪" else sentence.offences
        name, months, days = penalty or (None, None, None)
        suspended, fine = (sentence.suspended_months, _fine(sentence)) if penalty else (None, None)
        start, end = layout.doc.locate(span)
        defendants.append(Defendant(person.name, offences, name, months, days, suspended, fine, start, end))
        sources.append(FieldSource(span, sentence.rule if penalty else rules.ACCUSED.name, _describe(defendants[-1])))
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


DEFENDANTS = Field("defendants", _defendants, {"defendants": FieldColumn(str, _lines)})
