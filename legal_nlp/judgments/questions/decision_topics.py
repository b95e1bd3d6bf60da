"""Recognise questions about what was decided: the sentence, the suspension, the fine, who won, and the judges.

As in `topics`, every word of the question must be a known one. These questions may also ask for a yes or a no.
"""

import re
from typing import Literal, NamedTuple

from legal_nlp.judgments.questions.lexicon import DECISION_MEANINGS, Lexicon, question_words
from legal_nlp.judgments.records import Instance
from legal_nlp.judgments.rules.fragments import SURNAMES

DecisionTopic = Literal["sentence", "suspension", "fine", "won", "lost", "affirmed", "changed", "remanded", "judges"]
SIDES = ("原告", "被告", "上诉人", "被上诉人", "申请人")
JUDGE_ROLES = ("审判长", "审判员", "陪审员")
SOMEONE = "某人"  # stands for a party's name in a question

_LEXICON = Lexicon(DECISION_MEANINGS)
_MASKED_NAME = re.compile(rf"[{SURNAMES}][某×xX]{{1,2}}[甲乙丙丁\d]?")
_WHETHER = re.compile("是否|是不是|有没有|有无|(.)[没不]\\1|[吗么没否]$|没有$|还是[没不]")
_POLITE_QUESTION = re.compile("(?:能|可以|能否|可否)(?:帮我|给我|告诉|说)")
_SOMETHING_ELSE = re.compile(
    "为什么|为啥|为何(?!人|$)|(?:可以|能|该|应当?|会)(?:被|判|怎|如何|适用|缓|罚|赢|胜|获)|[上那]一?[次回]|以前|之前"
    "|[告人]方?(?:是否|有没有|是不是)?支持|[交缴]纳?了|缓刑是(?:什么|啥)|(?:法官|[长员庭])..?了(?:什么|啥|谁)"
)


class DecisionQuery(NamedTuple):
    topic: DecisionTopic
    asks_whether: bool
    meanings: frozenset[str]


class _Pattern(NamedTuple):
    topic: DecisionTopic
    needs: tuple[str, ...]  # a meaning from each
    allows: str
    asks_whether: bool | None = None  # None if it may ask either way


_OF_DEFENDANT = "particle 被告 上诉人 someone passive court judge decide result receive what many how"
_OF_SIDE = f"{' '.join(SIDES)} particle 当事人 court judge decide result passive receive wholly sue"
_PATTERNS = [
    _Pattern("suspension", ("suspension",), f"{_OF_DEFENDANT} how_long term"),
    _Pattern("fine", ("fine",), f"{_OF_DEFENDANT} money pay"),
    _Pattern("sentence", ("term",), f"{_OF_DEFENDANT} how_long content", asks_whether=False),
    _Pattern("sentence", ("decide", "how_long"), _OF_DEFENDANT, asks_whether=False),
    _Pattern("won", ("win", "who"), f"{_OF_SIDE} lose what", asks_whether=False),
    _Pattern("lost", ("lose", "who"), f"{_OF_SIDE} what", asks_whether=False),
    _Pattern("won", ("uphold", "who"), f"{_OF_SIDE} claim", asks_whether=False),
    _Pattern("won", ("win", f"{' '.join(SIDES)} appeal"), f"{_OF_SIDE} claim", asks_whether=True),
    _Pattern("won", ("uphold", "claim 原告 上诉人 appeal"), _OF_SIDE, asks_whether=True),
    _Pattern("lost", ("lose", f"{' '.join(SIDES)} appeal"), _OF_SIDE, asks_whether=True),
    _Pattern("lost", ("dismiss", "claim 原告 上诉人 appeal"), _OF_SIDE, asks_whether=True),
    _Pattern("affirmed", ("affirm",), "court decide result passive 一审 below", asks_whether=True),
    _Pattern("changed", ("alter",), "court decide result passive 一审 below", asks_whether=True),
    _Pattern("remanded", ("remand",), "court decide result passive", asks_whether=True),
    _Pattern(
        "judges", (f"judge presiding {' '.join(JUDGE_ROLES)}",), "who what name hear decide sign make member", False
    ),
    _Pattern("judges", ("who", "hear"), "name make", asks_whether=False),
]


def decision_query(question: str, instance: Instance | None) -> DecisionQuery | None:
    """Return what the question asks about the decision, if it asks for nothing else.

    `instance` is the judgment's. A party's name in the question must be masked, or be replaced by `SOMEONE`.
    """
    words = _MASKED_NAME.sub(SOMEONE, question_words(question)).replace("谁判的", "谁审的")
    if _SOMETHING_ELSE.search(_POLITE_QUESTION.sub("", words)):
        return None
    meanings = _LEXICON.meanings(words) - {instance}
    asks_whether = bool(_WHETHER.search(words)) and not meanings & {"who", "what", "many", "how", "how_long"}
    if not asks_whether and "whether" in meanings and not words.endswith("吗"):
        return None  # it asks two things at once
    meanings -= {"whether"}
    for topic, needs, allows, whether in _PATTERNS:
        known = {*" ".join(needs).split(), *allows.split()}
        if whether in (None, asks_whether) and meanings <= known and all(meanings & set(n.split()) for n in needs):
            return DecisionQuery(topic, asks_whether, frozenset(meanings))
    return None
