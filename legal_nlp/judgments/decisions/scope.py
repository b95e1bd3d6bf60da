"""The scope of an item's verbs: which of its words are upheld, quashed, replaced or refused.

An item often repeats an earlier decision in order to undo it. The object of 撤销, 不核准, 维持 or 变更 has a head,
such as 某号判决第一项, and then takes one of three forms:

- nothing more, if the head is whole: 撤销原判，…
- a quotation, to its closing mark or else to the next verb: 撤销第一项，即…
- a noun phrase, to the noun that closes it: 不核准…判处死刑，…；对乙判处死刑的刑事裁定
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from legal_nlp.judgments.rules import decisions as rules
from legal_nlp.text.numerals import whole

# `revoked` is the suspension of a sentence in another case. That sentence itself stands.
Action = Literal["upheld", "quashed", "revoked", "changed", "replaced", "refused"]

_LONGEST_OBJECT = 3000  # characters
_LONGEST_REPLACED = 400


class Scope(NamedTuple):
    action: Action
    span: range  # of the item's words
    head: str  # the verb and its object, without any quotation
    rule: str

    @property
    def on_judgment(self) -> bool:
        """Whether the verb acts on a court's decision, rather than on a contract or an agency's act."""
        return self.action in ("upheld", "quashed", "changed") and bool(rules.NAMES_JUDGMENT.find(self.head))


def item_numbers(words: str) -> set[int]:
    """Return the numbers of the items that the words refer to, as 第一、三至五项 does."""
    numbers: set[int] = set()
    for reference in rules.ITEM_REFERENCE.finditer(words):
        last = 0
        for mark in rules.ITEM_NUMBER.finditer(reference[0]):
            number = whole(mark[2]) or 0
            numbers.update(range(last + 1 if mark[1] else number, number + 1))
            last = number
    return numbers


def _quotation_end(words: str, opening: re.Match[str], limit: int) -> int:
    """Return the end of the words that 即, a colon or an opening mark introduces."""
    closing = "”" if opening[0].endswith("“") else "）" if "（" in opening[0] else None
    end = words.find(closing, opening.end(), limit) + 1 if closing else 0
    if closing == "”" and end and (end == limit or words[end] in "，；。\n"):
        return end
    if closing == "）" and end and words.count("（", opening.end(), end) == 0:
        return end
    return limit


def _phrase_end(words: str, head_end: int, limit: int) -> int:
    """Return the end of an object whose head breaks off, in the middle of a sentence that it repeats."""
    stop = words.find("。", head_end, limit)
    limit = limit if stop < 0 else stop
    if ends := [match.end() for match in rules.OBJECT_END.finditer(words, head_end, limit)]:
        return ends[-1]
    goes_on = rules.SENTENCE_GOES_ON.find(words, head_end, limit)
    return goes_on.end() if goes_on else head_end


def _verb_scope(words: str, verb: re.Match[str]) -> Scope | None:
    start, limit = verb.start(verb.lastgroup or 0), min(len(words), verb.end() + _LONGEST_OBJECT)
    after_head = rules.HEAD_END.find(words, verb.end(), limit)
    head_end = after_head.start() if after_head else limit
    head = words[start:head_end]
    if verb["upholds"]:
        return Scope("upheld", range(start, head_end), head, rules.VERB.name)
    if verb["changes"]:
        if not rules.NAMES_JUDGMENT.find(head):
            return None
        becomes = rules.BECOMES.find(words, verb.end(), limit)
        end = becomes.start() if becomes else head_end
        return Scope("changed", range(start, end), words[start : min(end, head_end)], rules.BECOMES.name)
    if following := rules.NEXT_VERB.find(words, head_end, limit):
        limit = following.start()
    if after_head and after_head["quotes"]:
        end, rule = _quotation_end(words, after_head, limit), rules.HEAD_END
    elif rules.HEAD_IS_WHOLE.find(head):
        end, rule = head_end, rules.HEAD_IS_WHOLE
    else:
        end, rule = _phrase_end(words, head_end, limit), rules.OBJECT_END
        head = words[start:end]
    revokes = verb["quashes"].startswith("撤") and rules.REVOKES_SUSPENSION.find(head)
    return Scope("revoked" if revokes else "quashed", range(start, end), head, rule.name)


def _verb_scopes(words: str) -> Iterator[Scope]:
    """Yield a scope for each verb that is the court's own, and not within the words that another verb undoes."""
    position = 0
    while verb := rules.VERB.find(words, position):
        scope = _verb_scope(words, verb)
        position = max(scope.span.stop if scope else 0, verb.end())
        if scope:
            yield scope


def _replacements(words: str) -> Iterator[Scope]:
    """Yield what stands before 减为, 改为 or 补正为."""
    for verb in rules.REPLACES.finditer(words):
        if old := rules.REPLACED.find(words, max(verb.start() - _LONGEST_REPLACED, 0), verb.start()):
            yield Scope("replaced", range(*old.span()), old[0], rules.REPLACES.name)


def parse_scopes(unquoted: str, text: str) -> list[Scope]:
    """Return the scopes of one item, given its words with and without their quotations blanked out."""
    scopes = [*_verb_scopes(unquoted), *_replacements(unquoted)]
    if "驳回" in text or "不予" in text:
        scopes += (Scope("refused", range(*m.span()), m[0], rules.REFUSES.name) for m in rules.REFUSES.finditer(text))
    if "不" in text or "无" in text:
        scopes += (Scope("refused", range(*m.span(1)), "", rules.NOT_OWED.name) for m in rules.NOT_OWED.finditer(text))
    return scopes
