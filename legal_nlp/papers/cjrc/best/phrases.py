"""Yes-or-no questions that are made from the judgments' own verb phrases, such as 取得被害人谅解.

Each is asked of a judgment that affirms or denies the phrase, or of a similar one that lacks its rarest word. There are
thousands of such phrases, so the reader has to compare question and text, and cannot learn a list of topics.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from legal_nlp.data.cjrc import Judgment
from legal_nlp.papers.cjrc.best.generated import GeneratedAnswer, GeneratedQuestion, is_criminal, polarity
from legal_nlp.papers.cjrc.evidence import recall, terms_of
from legal_nlp.text.questions import CLAUSE, NEGATION

MAX_WORDS, MAX_CLAUSE = 5, 50  # in a phrase, and characters in its clause
CANDIDATES = 30  # judgments among which the nearest miss is chosen
NEGATED_SHARE = 0.35  # of the affirmed phrases, whose clause is rewritten to deny them
NOUN_SHARE = 0.2  # of the questions, which ask for the phrase's last noun alone
_NOUN_TAGS = {"n", "vn", "l", "i", "an"}  # jieba's
_PHRASE_TAGS = {*_NOUN_TAGS, "v", "a", "b", "ul", "uj"}
_NOT_A_MAIN_VERB = re.compile("被告|原告|审理|查明|认为|证实|证明|应当|可以|认定|处罚|载明|约定")
_USED_AS_VERB = re.compile("(?:[未已]|已经|没有)(?=(..))|(?=(..)了)")  # jieba tags many nouns as verbs
_LIGHT_VERBS = ("进行", "予以")
_SUBJECT = re.compile("被告人|被害人|原、?被告|被告|原告|双方|第三人|上诉人")
_ASPECT = re.compile("(?:已经?|并|又|也|还|均)+$")
_VERB_FORMS: tuple[str, ...] = (
    *["{}是否{}？"] * 5,
    "{}是否已{}？",
    "{}是否曾{}？",
    "{}有没有{}？",
    "{}有无{}？",
    "{}{}了吗？",
)
_VERB_FORMS += ("{}是否存在{}的情形？", "{}是否有{}的行为？", "{}是否具有{}情节？")
_NOUN_FORMS = ("是否有{}？", "是否存在{}？", "本案是否涉及{}？", "有没有{}？")


class Phrase(NamedTuple):
    words: tuple[str, ...]  # from a verb to the end of its clause, less particles
    ends_in_noun: bool
    judgment: Judgment
    clause: tuple[int, int]
    start: int
    answer: str  # YES or NO


def phrases_of(judgment: Judgment) -> Iterator[Phrase]:
    """Yield the verb phrase that ends each clause which plainly affirms or denies it."""
    import rjieba  # its dictionary is slow to load

    for clause in CLAUSE.finditer(judgment.text):
        if len(clause[0]) > MAX_CLAUSE:
            continue
        tail: list[tuple[str, str]] = []
        for word, tag in reversed(rjieba.tag(clause[0])[-MAX_WORDS:]):
            if tag not in _PHRASE_TAGS or NEGATION.search(word) or "某" in word:
                break
            tail.insert(0, (word, tag))
        while tail and (tail[0][1] != "v" or len(tail[0][0]) < 2 or _NOT_A_MAIN_VERB.search(tail[0][0])):
            tail.pop(0)
        words = tuple(word for word, tag in tail if tag not in ("ul", "uj"))
        if len(words) < 2 or len(tail[-1][0]) < 2 or _SUBJECT.search(words[-1]):
            continue
        start = len(clause[0]) - sum(len(word) for word, _ in tail)
        if answer := polarity(clause[0], start):
            yield Phrase(words, tail[-1][1] in _NOUN_TAGS, judgment, clause.span(), clause.start() + start, answer)


def _question(phrase: Phrase, key: str, rng: Random) -> str:
    """Word a question as a user might: with other light words than the judgment's, and perhaps without a modifier."""
    words = list(phrase.words)
    if phrase.ends_in_noun and key == words[-1] and phrase.answer == "YES" and rng.random() < NOUN_SHARE:
        return rng.choice(_NOUN_FORMS).format(key)
    if len(words) > 2 and words[1] != key and rng.random() < 0.5:
        del words[1]
    if words[0] in _LIGHT_VERBS and rng.random() < 0.5:
        del words[0]
    subjects = _SUBJECT.findall(phrase.judgment.text, phrase.clause[0], phrase.start)
    return rng.choice(_VERB_FORMS).format(subjects[0] if subjects else "", "".join(words))


def _stated(phrase: Phrase, question: str, key: str, rng: Random) -> GeneratedQuestion:
    """Ask the question of the phrase's own judgment. Some clauses that alone affirm it are rewritten to deny it."""
    text, (start, end), answer = phrase.judgment.text, phrase.clause, phrase.answer
    if answer == "YES" and text.count(key) == 1 and phrase.words[0] in question and rng.random() < NEGATED_SHARE:
        before = _ASPECT.sub("", text[start : phrase.start])
        denial = before + rng.choice(("未", "没有", "并未")) + text[phrase.start : end].replace("了", "")
        text, end, answer = text[:start] + denial + text[end:], start + len(denial), "NO"
    return GeneratedQuestion(text, question, GeneratedAnswer(answer, evidence=(start, end)))


def phrase_questions(judgments: Sequence[Judgment], rng: Random) -> Iterator[GeneratedQuestion]:
    """Yield questions in pairs: one that its judgment answers, and the same of a judgment that nearly does."""
    occurrences: dict[tuple[str, ...], list[Phrase]] = defaultdict(list)
    similar: dict[bool | str, list[Judgment]] = defaultdict(list)  # by the field of law, and by the cause of action
    for judgment in judgments:
        similar[is_criminal(judgment)].append(judgment)
        similar[judgment.cause].append(judgment)
        for phrase in phrases_of(judgment):
            occurrences[phrase.words].append(phrase)
    frequency = Counter(word for words, phrases in occurrences.items() for word in words * len(phrases))
    verbs = Counter("".join(groups) for judgment in judgments for groups in _USED_AS_VERB.findall(judgment.text))
    distinct = [phrases for words, phrases in occurrences.items() if verbs[words[0][:2]] > 1]
    rng.shuffle(distinct)
    # Phrases that several judgments share come first, since they are what users ask of every judgment.
    for phrases in sorted(distinct, key=lambda phrases: phrases[0].judgment is phrases[-1].judgment):
        phrase = rng.choice(phrases)
        judgment = phrase.judgment
        if any(other.answer != phrase.answer for other in phrases if other.judgment is judgment):
            continue
        # A verb has too many synonyms for its absence to prove anything.
        key = min((word for word in phrase.words[1:] if len(word) > 1), key=frequency.__getitem__)
        question = _question(phrase, key, rng)
        candidates = rng.choices(similar[is_criminal(judgment)], k=CANDIDATES)
        if judgment.cause:
            candidates = similar[judgment.cause][:CANDIDATES] + candidates
        if lacking := [other.text for other in candidates if key not in other.text]:
            terms = terms_of(question)
            yield _stated(phrase, question, key, rng)
            yield GeneratedQuestion(max(lacking, key=lambda text: recall(terms, text)), question)
