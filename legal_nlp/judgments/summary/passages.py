"""The court's own passages that can be quoted alone without misleading, and how much each says."""

from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.rules.triggers import trigger_of
from legal_nlp.judgments.summary import rules
from legal_nlp.text.figures import Value, quantities
from legal_nlp.text.sentences import whole_clauses

DECISIVE, CONCLUSIVE, PLAIN, MINOR, GENERIC = 1.0, 0.6, 0.15, 0.01, 0.0  # the weights of a passage
LONG_SENTENCE = 120  # characters: a longer sentence of the court's own may be quoted by its parts between semicolons
LONGEST_ARGUMENT = 16  # sentences, between a party's argument and the court's reply
NEAR = 3  # sentences, within which a reply need not name the court
EARLY_DISCUSSION = 600  # characters, before the reasoning
MIN_SUBSTANCE = 12  # characters besides its formulas, below which a passage is generic


class Quotation(NamedTuple):
    """One or more sentences that are quoted together."""

    span: range
    weight: float  # from 0 to 1: how much it says, as far as its wording shows


def _parts(doc: NormalizedText, sentence: range) -> list[range]:
    text = doc.words(sentence)
    if len(sentence) <= LONG_SENTENCE or rules.ARGUES.find(text) or rules.SUPPOSES.find(text, 8):
        return [sentence]
    return [sentence[match.start() : match.end()] for match in rules.SEMICOLON_PART.finditer(text)]


def concludes(text: str) -> bool:
    """Return whether the text ends in a conclusion about this case, rather than in a question or a rule of law."""
    ending = rules.QUESTION.sub("", text[:-1].rpartition("。")[2])
    return bool(rules.CONCLUDES.find(ending)) and not rules.GENERAL_RULE.find(ending)


def _distance_to_reply(texts: list[str]) -> int | None:
    """Return how many sentences after the first the court replies to it, if it gives another's words.

    It is 0 for the court's own words, and None if no reply shows where the other's words end.
    """
    first, *following = texts
    if below := rules.HELD_BELOW.find(first):
        replies = [rules.REVIEWS.find(text) for text in (first[below.end() :], *following)]
    elif arguments := list(rules.ARGUES.finditer(first)):
        after = first[arguments[-1].start() :]
        sustained = rules.OPENS_ARGUMENT.find(first)
        within_reach = following if sustained and not rules.REBUTTAL.find(after) else following[:NEAR]
        replies = [rules.VERDICT_ON_ARGUMENT.find(after)]
        replies += [rules.COURT_REPLIES.find(text) or rules.UPHOLDS_OR_REJECTS.find(text) for text in within_reach]
        if not any(replies):
            if not sustained:
                return 0  # the court mentions the argument in passing
            replies = [rules.REBUTTAL.find(text) for text in (after, *following[:NEAR])]
    else:
        return 0
    reply = next((distance for distance, match in enumerate(replies) if match), None)
    if not reply:
        return reply
    # A reply may begin with the law, and reach its conclusion a few sentences later.
    return next((end for end in range(reply, min(reply + NEAR + 1, len(texts))) if concludes(texts[end])), reply)


def _without_testimony(doc: NormalizedText, sentences: list[range]) -> Iterator[range]:
    """Leave out the sentences in which a witness's account goes on, since alone they would read as the court's."""
    in_testimony = False
    for sentence in sentences:
        text = doc.words(sentence)
        resumes = rules.WEIGHS_TESTIMONY.find(text) or concludes(text)
        testifies = rules.TESTIFIES.find(text)
        if resumes or testifies or not in_testimony:
            yield sentence
        if testifies:
            in_testimony = not rules.WEIGHS_TESTIMONY.find(text, testifies.end())
        elif resumes:
            in_testimony = False


def _grouped(doc: NormalizedText, sentences: list[range]) -> list[range]:
    """Join each sentence to the one that it refers back to, and another's argument to this court's reply."""
    sentences = list(_without_testimony(doc, sentences))
    texts, groups, index = [doc.words(sentence) for sentence in sentences], list[range](), 0
    while index < len(sentences):
        distance = _distance_to_reply(texts[index : index + LONGEST_ARGUMENT + 1])
        if distance is None:
            later = range(index + 1, len(texts))
            index = next((other for other in later if rules.COURT_RESUMES.find(texts[other])), len(texts))
            continue
        start = sentences[index].start
        follows_on = groups and groups[-1].stop == sentences[index - 1].stop and start - groups[-1].stop <= 1
        if follows_on and (texts[index - 1].endswith("：") or rules.REFERS_BACK.find(texts[index])):
            start = groups.pop().start
        groups.append(range(start, sentences[index + distance].stop))
        index += distance + 1
    return [group for group in groups if _is_complete(doc.words(group))]


def _is_complete(text: str) -> bool:
    closed = sum(map(text.count, '“”"')) % 2 == 0 and text.count("（") >= text.count("）") - 1
    return len(text) > 8 and closed and text[-1] not in "：>" and not text.startswith("为了")


def sums_in(text: str) -> set[Value]:
    """Return the values of the sums of money in the text."""
    return {figure.value for figure in quantities(text) if figure.kind == "sum"}


def _without_statutes(parsed: ParsedJudgment, section: range) -> range:
    """Cut off the citations that lead up to the ruling, but keep a conclusion that opens their sentence."""
    if not parsed.basis or parsed.basis.start not in section:
        return section
    citation = rules.CITES_STATUTES.find(parsed.doc.words(parsed.basis))
    return range(section.start, parsed.basis.start + (citation.start() if citation else 0))


def _is_heading(text: str) -> bool:
    """Return whether the sentence only puts a question, or announces what follows."""
    topic = rules.TOPIC.find(text)
    names_topic = (topic and topic.end() == len(text)) or len(text) <= 5 or rules.COUNT_HEADING.find(text)
    announces = len(text) < LONG_SENTENCE // 2 and rules.ANNOUNCES.find(text)
    if rules.NAMES_ARGUMENT.find(text) or (topic and topic.end() == len(text) and text.endswith(("问题。", "？"))):
        return True  # what reads like a conclusion is the party's, or is asked
    return bool(names_topic or announces) and not rules.CONCLUDES.find(rules.QUESTION.sub("", text))


def _weight(text: str, names: set[str], awarded: set[Value]) -> float:
    if rules.WEIGHS_ALL_FACTORS.find(text) or (rules.OFFERS_EXHIBIT.find(text) and not concludes(text)):
        return GENERIC
    clauses = (text[clause.start : clause.stop].strip() for clause in whole_clauses(text))
    if sum(len(clause) for clause in clauses if not rules.FORMULA.find(clause)) < MIN_SUBSTANCE:
        return GENERIC
    of_this_case = rules.OF_THIS_CASE.find(text) or any(name in text for name in names)
    if rules.STATES_LAW.find(text) and not of_this_case:
        return GENERIC
    if rules.CONVICTS.find(text) or rules.SUMS_UP.find(text) or awarded & sums_in(text):
        return DECISIVE
    if len(text) < LONG_SENTENCE and (rules.OF_PROCEDURE.find(text) or rules.ON_EXHIBIT.find(text)):
        return MINOR
    return CONCLUSIVE if concludes(text) else PLAIN


def _reasoning(parsed: ParsedJudgment, questions: list[range]) -> list[range]:
    """Return the sections of reasoning. A court may state the issues and answer them just before it says 本院认为."""
    sections = parsed.spans("reasoning")
    if not questions or not sections or sections[0].start <= questions[0].start:
        return sections
    early = range(questions[0].start, sections[0].start)
    words = parsed.doc.words(early)
    if len(early) < EARLY_DISCUSSION or ("本院认为" in words and "查明" not in words):
        return [range(early.start, sections[0].stop), *sections[1:]]
    return sections


def reasons(parsed: ParsedJudgment, names: set[str], questions: list[range]) -> Iterator[Quotation]:
    """Yield the passages of the reasoning, without its headings, the questions of its issues and its statutes.

    A conviction, a summing-up and the reason for a sum in the ruling weigh most. `names` are the parties'.
    """
    doc = parsed.doc
    awarded = sums_in(doc.words(parsed.ruling or range(0)))
    facts_end = max((section.stop for section in parsed.spans("facts")), default=0)
    for section in _reasoning(parsed, questions):
        topics: list[list[range]] = [[]]  # an argument is answered under its own heading
        for sentence in doc.sentences_in(_without_statutes(parsed, section)):
            text = doc.words(sentence)
            if rules.TOPIC.find(text) or rules.TAKES_UP_ISSUE.find(text):
                topics.append([])
            if not _is_heading(text) and not any(sentence.stop == span.stop for span in questions):
                topics[-1] += _parts(doc, sentence)
        for group in (group for sentences in topics for group in _grouped(doc, sentences)):
            weight = _weight(doc.words(group), names, awarded)
            # Before the facts are found, the court rules on single exhibits.
            yield Quotation(group, min(weight, PLAIN) if section.stop < facts_end else weight)


def verdicts(parsed: ParsedJudgment) -> Iterator[Quotation]:
    """Yield the passages outside the reasoning in which the court upholds or rejects something."""
    doc = parsed.doc
    for section in parsed.spans("facts", "other"):
        for group in _grouped(doc, doc.sentences_in(section)):
            if rules.UPHOLDS_OR_REJECTS.find(doc.words(group)):
                yield Quotation(group, CONCLUSIVE)


def _sentences_of_findings(doc: NormalizedText, section: range, finding: bool) -> Iterator[range]:
    """Yield the sentences from words such as 经审理查明 up to the next exhibit or speaker."""
    for sentence in doc.sentences_in(section):
        text = doc.words(sentence)
        trigger = trigger_of(text)
        finding = trigger == "facts" or (finding and trigger is None and not rules.EXHIBIT.find(text))
        if finding and (trigger or len(text) > 4):
            yield sentence


def findings(parsed: ParsedJudgment) -> Iterator[Quotation]:
    """Yield what the court says that it found, as opposed to what the exhibits and witnesses say."""
    doc = parsed.doc
    for section in parsed.spans("facts"):
        groups = _grouped(doc, list(_sentences_of_findings(doc, section, finding=parsed.layout.published)))
        for index, group in enumerate(group for group in groups if not _is_heading(doc.words(group))):
            if not rules.ADOPTS_FACTS.find(doc.words(group)):
                yield Quotation(group, PLAIN if index == 0 else MINOR)


def findings_below(parsed: ParsedJudgment) -> list[range]:
    """Return the sentences of the lower court's findings, from words such as 原判认定 up to its exhibits or reasons."""
    doc, sentences = parsed.doc, list[range]()
    for section in parsed.spans("lower_court"):
        for sentence in doc.sentences_in(section):
            text = doc.words(sentence)
            if sentences and (rules.EXHIBIT.find(text) or trigger_of(text) or "判处" in text):
                return sentences
            if sentences or rules.FINDS_BELOW.find(text):
                sentences.append(sentence)
    return sentences
