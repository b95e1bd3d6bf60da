"""The disputed issues of a judgment, and the part of the reasoning that answers each."""

import re
from itertools import pairwise
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.summary import rules
from legal_nlp.text.numerals import whole

MAX_ISSUES = 6
LONGEST_QUESTION = 130  # characters
SAME_TOPIC = 0.6  # the share of an issue's bigrams with which a heading restates it


class Issue(NamedTuple):
    """One question that the court sets itself."""

    question: range
    discussion: range  # where its answer is to be found


class Issues(NamedTuple):
    """The issues that a court states as 争议焦点 or, if it states none, the headings of its reasoning."""

    statement: range  # such as 本案的争议焦点是：…, or empty
    issues: list[Issue]


def bigram_recall(wanted: str, text: str) -> float:
    """Return the share of the first text's pairs of characters that the second has too."""
    bigrams = set(pairwise(wanted))
    return len(bigrams & set(pairwise(text))) / max(len(bigrams), 1)


def _number(match: re.Match[str] | None) -> int | None:
    return whole(match[match.lastgroup]) if match and match.lastgroup else None


def _opening(parsed: ParsedJudgment) -> range:
    """Return the words that open this court's statement of the issues. It may stand before the reasoning."""
    doc = parsed.doc
    for section in [*parsed.spans("reasoning"), *reversed(parsed.spans("claims", "defence", "facts", "other"))]:
        for sentence in doc.sentences_in(section):
            text = doc.words(sentence)
            if not (match := rules.STATES_ISSUES.find(text)) or rules.NOT_THIS_COURTS_ISSUES.find(text[: match.end()]):
                continue
            if rules.COURT_FRAMES_ISSUES.find(text[: match.end()]) or section in parsed.spans("reasoning"):
                return sentence[match.start() : match.end()]
    return range(0)


def _numbered_questions(doc: NormalizedText, rest: range) -> list[range]:
    """Return the items 1, 2, 3… of the list that the text opens with. The court may answer each before the next."""
    starts: list[int] = []
    for match in rules.ISSUE_NUMBER.finditer(doc.unquoted, rest.start, rest.stop):
        if _number(match) == len(starts) + 1:
            sentence = doc.sentence_at(match.start())
            adjoins = match.start() <= (doc.sentence_at(starts[-1]).stop if starts else rest.start) + 1
            if adjoins or (starts and rules.TOPIC.find(doc.words(sentence))):
                starts.append(match.start())
        if not starts or len(starts) == MAX_ISSUES:
            break
    return [range(start, min(end, doc.sentence_at(start).stop)) for start, end in pairwise([*starts, rest.stop])]


def _plain_questions(doc: NormalizedText, rest: range) -> list[range]:
    """Return the questions of a statement that has no numbers: its first sentence, and any that ask on."""
    first, *following = doc.sentences_in(rest)[:MAX_ISSUES]
    sentences = [first]
    for sentence in following:
        if not doc.words(sentence).endswith("？"):
            break
        sentences.append(sentence)
    questions = []
    for sentence in sentences:
        ends = [match.end() + 1 for match in rules.QUESTION.finditer(doc.words(sentence))][:-1]
        questions += [sentence[start:end] for start, end in pairwise([0, *ends, len(sentence)])]
    return questions[:MAX_ISSUES]


def _takes_up(doc: NormalizedText, sentence: range, number: int, question: range) -> bool:
    """Return whether the sentence opens the discussion of an issue, by its number or by restating it."""
    text = doc.words(sentence)[:LONGEST_QUESTION]
    if by_number := rules.TAKES_UP_ISSUE.find(text):
        return _number(by_number) == number
    if not rules.TOPIC.find(text):
        return False
    return (
        _number(rules.ISSUE_NUMBER.find(text[:6])) == number or bigram_recall(doc.words(question), text) >= SAME_TOPIC
    )


def _with_discussions(doc: NormalizedText, questions: list[range], rest: range) -> list[Issue]:
    """Give each question the text from its heading to the next one's, or all of the rest if it has no heading."""
    if any(following.start > question.stop + 1 for question, following in pairwise(questions)):
        starts: list[int | None] = [question.stop for question in questions]
    else:
        starts, sentences = [], doc.sentences_in(range(questions[-1].stop, rest.stop))
        for number, question in enumerate(questions, 1):
            heading = next((sentence for sentence in sentences if _takes_up(doc, sentence, number, question)), None)
            starts.append(heading.start if heading else None)
            sentences = [sentence for sentence in sentences if not heading or sentence.start > heading.start]
    issues = []
    for index, (question, start) in enumerate(zip(questions, starts, strict=True)):
        end = next((later for later in starts[index + 1 :] if later is not None), rest.stop)
        issues.append(Issue(question, range(question.stop if start is None else start, end)))
    return issues


def _topics(parsed: ParsedJudgment) -> list[Issue]:
    doc, issues = parsed.doc, []
    for section in parsed.spans("reasoning")[-1:]:
        headings = []
        for sentence in doc.sentences_in(section):
            if match := rules.TOPIC.find(doc.words(sentence)) or rules.TAKES_UP_ISSUE.find(doc.words(sentence)):
                headings.append(sentence[: match.end()])
        numbered = [heading for heading in headings if rules.ISSUE_NUMBER.find(doc.words(heading)[:12])]
        if len(numbered) > 1:  # the others divide these further
            headings = numbered
        for heading, following in pairwise([*headings, range(section.stop, section.stop)]):
            issues.append(Issue(heading, range(heading.start, following.start)))
    return issues[:MAX_ISSUES]


def disputed_issues(parsed: ParsedJudgment) -> Issues:
    """Return the issues that this court decides. Those that a party or a lower court states are left out."""
    doc, opening = parsed.doc, _opening(parsed)
    rest = doc.trimmed(range(opening.stop, parsed.ruling.start if parsed.ruling else len(doc.text)))
    topics = _topics(parsed)
    under_one_heading = len(topics) > 1 and topics[0].question.stop <= opening.start < topics[-1].question.start
    if not opening or not doc.sentences_in(rest) or under_one_heading:
        return Issues(range(0), topics)
    questions = _numbered_questions(doc, rest) or _plain_questions(doc, rest)
    return Issues(opening, _with_discussions(doc, questions, rest))
