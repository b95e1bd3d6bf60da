"""Whether a text bears an answer out. A reader's answer is given only with words of the judgment that support it.

The test is lexical, and has no list of topics: it drops a question's function words, and looks for the rest.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from legal_nlp.inference.excerpts import ABOUT_A_PLEADING
from legal_nlp.text.questions import CLAUSE, NEGATION, YES_NO_MARKER

# Shares of a question's content words
CLAUSE_SUPPORT = 0.55  # that a clause must have to be about the question
CLOSE_SUPPORT = 0.75  # that several clauses must have together. One that has as much says the very thing
SPAN_SUPPORT = 0.3  # that must stand around a span
LONE_CHARACTER = 0.4  # the worth of a character that the text has, but not beside its neighbour in the question
MAX_CLAUSES = 3  # in a row, that may share the question's words between them
NEGATION_REACH = 12  # characters from a negation to the words that it denies

_FUNCTION_WORDS = re.compile(
    # Who is asked about
    r"原、?被告|[原被]告[人方]?|被?上诉人|被害人|当事人|夫妻双方|双方|本案|该案|法院|法庭|.(?:某+|[xX×]\d*)[甲乙丙丁]?"
    # Question words
    r"|什么时[候间]|何时|哪[一几]?[天年个些里种家位]?|多[少久长]钱?|为什么|为何|什么|如何|怎[么样]样?|[何哪谁几]|[数金]额|时间|日期"
    # Verbs and nouns that a judgment words otherwise, or leaves out
    r"|[具拥]有|存在|属于|构成|适用|涉及|采取|进行|予以|作出|认定|表示|受到|获得|取得|得到|被?判[处决]?|宣告"
    r"|情[节形况]|行为|表现|措施|已经|曾经|[此之以]前|分别|最[终后]|一?共计?(?![同犯])|总[共计]|犯罪|犯(?=.+罪)|(?<![关联])系|[是否有为被对了过的吗呢已曾在和与及]"
    rf"|{NEGATION.pattern}|\W"
)
_FIGURE = re.compile("多[少久长大高]|几|何时|什么时[候间]|哪一?[天年]|[数金]额|日期")
_NEGATION = re.compile(f"(?:{NEGATION.pattern})(?![和合睦好慎断幸果])")
_REJECTED = re.compile("不予?(?:采[纳信]|支持|准许|认定|成立)|不能成立|驳回")
# Within a sentence, a party's or a statute's words run from the first of these two patterns until the second.
_REPORTED = re.compile(
    "[诉辩]称|辩解|辩护意见|主张|请求|诉请|建议|要求(?:判|与|依法|[原被]告)"
    "|(?:辩护人|[原被]告人?|上诉人).{0,12}(?:提出|认为|所提|称)|》.{0,24}(?<!的|之)规定[：:，,]"
)
_COURT_VOICE = re.compile("经查|经审[理查]|本院(?:认为|认定|查明|确认)|[判裁][决定]如下")
_ADOPTED = re.compile("(?<!不)(?:予以|应予|可予)(?:采[纳信]|支持|准许)|(?<![不能])成立")
_UNASSERTED = re.compile("^(?:如果?(?![实下期数])|若|假如|关于|对于)|倘若|是否")  # a supposition, or a heading
_BEFORE_THIS_CASE = re.compile("此前|先前|(?:^|[告人方否])[之以]前")  # in a question
_EARLIER = re.compile(r"曾|[此之以先]前|前科|[再上两多]次|第.次|[\d〇○零]\w?年")  # in a text
_SENTENCE = re.compile(r"[^。！？\n]+")


class Statement(NamedTuple):
    """A clause, or some in a row, that has the question's words."""

    span: range
    support: float
    denies: bool  # its polarity is the opposite of the question's
    own: bool  # it is asserted by the court or by the party that the question is about, and of the right time


def content_words(words: str) -> list[str]:
    """Return the runs of a question's characters that say what it is about."""
    return [word for word in _FUNCTION_WORDS.split(words) if word]


def support(words: Sequence[str], text: str) -> float:
    """Return the share of the words' characters that the text has. One outside a shared bigram counts for less."""
    total = 0.0
    for word in words:
        for at, character in enumerate(word):
            pairs = {word[max(at - 1, 0) : at + 1], word[at : at + 2]} - {character} or {character}
            if character in text:
                total += 1 if any(pair in text for pair in pairs) else LONE_CHARACTER
    return total / sum(map(len, words)) if words else 1.0


class QuestionWords:
    """What a question is about, as words to look for in a text."""

    def __init__(self, question: str) -> None:
        marker = YES_NO_MARKER.search(question)
        predicate = question[marker.end() :] if marker else ""
        self.words = content_words(predicate) or content_words(YES_NO_MARKER.sub("，", question))
        self.asks_whether, self.asks_for_figure = bool(marker), bool(_FIGURE.search(question))
        self.is_negative = bool(_NEGATION.search(predicate or YES_NO_MARKER.sub("", question)))
        self.is_about_earlier = bool(_BEFORE_THIS_CASE.search(question))
        self.is_about_pleading = bool(ABOUT_A_PLEADING.search(question)) and "支持" not in question

    def is_near(self, text: str) -> bool:
        """Return whether the text has enough of the question's words to hold a span that answers it."""
        return all(len(word) < 2 for word in self.words) or support(self.words, text) >= SPAN_SUPPORT

    def _are_asserted(self, sentence: str, clauses: Sequence[str]) -> Iterator[bool]:
        """Yield whether each clause is the court's own word, or else that of whoever the question is about."""
        accepted, reported = self.is_about_pleading or bool(_ADOPTED.search(sentence)), False
        for clause in clauses:
            reported = bool(_REPORTED.search(clause)) or (reported and not _COURT_VOICE.search(clause))
            yield accepted or not (reported or _UNASSERTED.search(clause))

    def _is_negated(self, clause: str) -> bool:
        """Return whether a negation shortly precedes the question's words, or the court rejects them."""
        scopes = (clause[match.end() : match.end() + NEGATION_REACH] for match in _NEGATION.finditer(clause))
        denied = any(scope[:1] in set("".join(self.words)) or support(self.words, scope) > 0.2 for scope in scopes)
        return denied or bool(_REJECTED.search(clause)) != bool(_REJECTED.search("".join(self.words)))

    def statements(self, text: str) -> Iterator[Statement]:
        """Yield the shortest runs of clauses that have enough of the question's words."""
        for sentence in _SENTENCE.finditer(text):
            if support(self.words, sentence[0]) < CLAUSE_SUPPORT:
                continue
            matches = list(CLAUSE.finditer(text, *sentence.span()))
            own = list(self._are_asserted(sentence[0], [text[match.start() : match.end() + 1] for match in matches]))
            taken: set[int] = set()
            for size, first in product(range(1, MAX_CLAUSES + 1), range(len(matches))):
                run = range(first, first + size)
                if run.stop > len(matches) or not taken.isdisjoint(run):
                    continue
                span = range(matches[first].start(), matches[run[-1]].end())
                share = support(self.words, text[span.start : span.stop])
                if share >= (CLAUSE_SUPPORT if size == 1 else CLOSE_SUPPORT):
                    taken.update(run)
                    negated = any(self._is_negated(matches[number][0]) for number in run)
                    is_own = all(own[number] for number in run)
                    if self.is_about_earlier:  # the present suit does not bear out a question about an earlier one
                        is_own &= bool(_EARLIER.search(text, matches[max(first - 1, 0)].start(), span.stop))
                    yield Statement(span, share, negated != self.is_negative, is_own)


def bearing_out(says_yes: bool, statements: Sequence[Statement], pointed: Sequence[range]) -> range | None:
    """Return the statement that best bears out a yes or a no, if any does. `pointed` is the reader's own evidence.

    A yes needs the question's polarity. A no needs the opposite one, or words that differ from the question's.
    """

    def agrees(statement: Statement) -> bool:
        return statement.own and (not statement.denies if says_yes else statement.denies or statement.support < 1)

    def rank(statement: Statement) -> tuple[bool, float, bool]:
        is_pointed = any(statement.span.start < span.stop and span.start < statement.span.stop for span in pointed)
        return statement.denies != says_yes, statement.support, is_pointed

    best = max(filter(agrees, statements), key=rank, default=None)
    return best.span if best else None
