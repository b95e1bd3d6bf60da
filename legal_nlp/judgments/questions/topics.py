"""Recognise which of a judgment's fields a question asks for, if it asks for nothing else.

A question is read as a set of meanings. One word that is not listed, such as the 律师 of 原告的律师是谁, makes it a
question for a model. So does a construction in which listed words ask for something else.
"""

import re
from typing import Literal, NamedTuple

from legal_nlp.judgments.questions.lexicon import FIELD_LEXICON, question_words
from legal_nlp.judgments.records import Instance

Role = Literal["原告", "被告", "上诉人", "被上诉人", "第三人", "公诉机关", "申请人", "被申请人", "当事人"]
FieldTopic = Literal["court", "case_number", "date", "cause", "charge", "ruling"] | Role

_ROLES: tuple[Role, ...] = ("原告", "被告", "上诉人", "被上诉人", "第三人", "公诉机关", "申请人", "被申请人", "当事人")
_CONSTRUCTIONS = {
    "yes or no": "^(?!.*(?:能|可以|给我)).*吗|是否|有没有|是不是",
    "why": "为什么|为啥|为何(?![人罪种年时]|法院$|$)|得出",
    "how long": "(?<!月)(?:几|多少)个?(?:[年天日]|月(?!几))",
    "with whom": "(?<!涉)[和与及](?:谁|什么|啥|何)|谁[和与及]|[被对向](?:谁|哪|什么|何)|谁.*谁|[判审][决理]?了?谁",
    "whose": "有(?:什么|啥|何)|[告人方]的(?:什么|啥)|(?:[原被]告|人)的谁|[原被]告人?[是为][原被]告|[告人的上下]家|名下",
    "a last verb": "(?<!法院)[对打要跟][了的呢啊]?$",
    "what should be": "应[该当]?由|(?:可以|能|该|应当?)(?:怎|如何|上诉|起诉|告(?![诉知]))",
    "another case": "[上那]一?[次回]|引用的",
    "several": "(?:所有|全部|哪些)的?(?:日期|时间|案号|法院)|[上起]诉的?[双各]方",
}
_SOMETHING_ELSE = re.compile("|".join(_CONSTRUCTIONS.values()))
_NOT_A_NAME = re.compile("在[哪何]|哪.{0,4}的$(?<![诉告起提出]的)")  # 被告在哪个公司, 是哪个单位的
_TWO_FIELDS = re.compile("[和与]|(?<!涉)及")
_IDLE = re.compile(  # as the 向 of 谁向法院起诉
    "向(?=法院)|对(?=原判|判决|[一原]审)|[对给](?=[本该此]案|这)|给(?=[告判]的?了?$|[告判][的了])|(?<=把)(?:对方|人家)"
    "|按(?=(?:什么|啥|哪个)(?:案由|罪))"
)
_SUED = re.compile("(?<![原被])(?:告|起诉)(?:的是|了|的?)(?:谁|什么人|何人|哪[些几家个位])|把谁")
_WHICH_COURT = re.compile("(?:哪.{0,2}|什么|啥|何)(?:人民)?(?:法院|法庭|院)")
_WHAT_CASE = re.compile(
    "(?:什么|啥|[哪何].?[种类])(?:样|类?型|性质)?的?(?:案|官司|纠纷)|(?:案|官司|纠纷)[^书]{0,7}(?:类|性质)"
)
_WHAT_CHARGE = re.compile("罪名|(?:什么|啥|[何哪].?)罪")
_A_DOCUMENT = re.compile("书|文[件档]")


class _Pattern(NamedTuple):
    topic: FieldTopic
    needs: tuple[str, ...]  # a meaning from each
    allows: str = ""


_A_NAME = "who what name 当事人"
_PATTERNS = [
    _Pattern("case_number", ("number",), "what many how decide court hear"),
    _Pattern("case_number", ("案号",), "number what many decide purpose"),
    _Pattern("date", ("when", "decide sign document"), "what many court"),
    _Pattern("charge", ("what_charge",), "charge what name kind convict decide court 被告 passive"),
    _Pattern("cause", ("cause what_case",), "dispute kind what name convict hear court decide charge 当事人"),
    _Pattern("cause", ("cause",), "what decide purpose"),
    _Pattern("court", ("which_court",), "what where name court decide hear sign"),
    _Pattern("ruling", ("result",), "what how court judge decide hear content act after convict"),
    _Pattern("ruling", ("decide", "how content"), "what court judge hear act dispute"),
    _Pattern("ruling", ("court judge", "how_in_the_end"), "how convict"),
    _Pattern("court", ("court", "name hear"), "what decide sign"),
    _Pattern("court", ("court_last",), "what court decide sign"),
    _Pattern("court", ("where", "decide hear"), "court"),
    _Pattern("ruling", ("decide", "what many"), "court judge content after"),
    _Pattern("ruling", ("decision_last",), "court decide"),
    _Pattern("上诉人", ("appeal object", "who 当事人"), f"{_A_NAME} bring after decide court result"),
    _Pattern("上诉人", ("second_instance", "bring", "who 当事人"), _A_NAME),
    _Pattern("被告", ("tried", "who"), _A_NAME),
    _Pattern("被告", ("sued",), f"{_A_NAME} sue 原告"),
    _Pattern("被告", ("passive", "sue accuse", "who which"), _A_NAME),
    _Pattern("被告", ("公诉机关", "accuse sue", "who"), _A_NAME),
    _Pattern("原告", ("sue", "who 当事人"), f"{_A_NAME} bring court"),
    _Pattern("公诉机关", ("accuse", "bring", "who 公诉机关"), _A_NAME),
    *(_Pattern(role, (role,), _A_NAME) for role in _ROLES),
    _Pattern("当事人", ("原告", "被告"), _A_NAME),
]
_SIGNS = {
    "sued": _SUED,
    "which_court": _WHICH_COURT,
    "what_case": _WHAT_CASE,
    "what_charge": _WHAT_CHARGE,
    "second_instance": re.compile("二审"),
    "案号": re.compile("案号"),
    "which": re.compile("哪个$"),
    "document": _A_DOCUMENT,
    "decision_last": re.compile("(?:法院|最[终后])的?(?:判决|裁判|裁定|决定)$"),
    "how_in_the_end": re.compile("最[终后]是?(?:怎么|咋|如何)[说定]的?$"),
    "court_last": re.compile("(?:法院|机关|机构)(?:是|为|是?哪.{0,2}|是什么|.{0,4}[填写](?:什么|啥))?$"),
}


def _topic(words: str, instance: Instance | None) -> FieldTopic | None:
    meanings = FIELD_LEXICON.meanings(words) - {instance}
    signs = meanings | {name for name, pattern in _SIGNS.items() if pattern.search(words)}
    for topic, needs, allows in _PATTERNS:
        known = {*" ".join(needs).split(), *allows.split(), *(["一审"] if topic in _ROLES else ["make", "write"])}
        if meanings <= known and all(signs & set(options.split()) for options in needs):
            return topic
    return None


def topic_of(question: str, instance: Instance | None) -> FieldTopic | None:
    """Return the field or the role that the question asks for, if it asks for nothing else.

    `instance` is the judgment's. A question about another instance is about another judgment's fields.
    """
    words = _IDLE.sub("", question_words(question))
    topic = None if _SOMETHING_ELSE.search(words) else _topic(words, instance)
    return None if (_NOT_A_NAME if topic in _ROLES else _TWO_FIELDS).search(words) else topic
