"""The parts of a Chinese question, and the clauses and negations of a text that it is compared with."""

import re

YES_NO_MARKER = re.compile(
    r"是否|有[无無否]|有没有|是不是|能否|可否|应否|(.)[不没]\1|(?:[吗嗎嘛否]|没有?)\W*$|(?<![什怎])么\W*$"
)
NEGATION = re.compile(
    r"[不未没](?!过|仅|但|满|动产|成年|收|遂|当|良|足|同程度|特定)|无(?!异议|效|故|证|名)|并非|非(?!法|常|机动)|否认|拒|尚欠|在逃"
)
CLAUSE = re.compile(r"(?:[^，,。；;：:！？\s]|(?<=\d)[,，:](?=\d))(?:[^，,。；;：:！？\n]|(?<=\d)[,，:](?=\d))*")


def subject_and_predicate(question: str) -> tuple[str, str]:
    """Split a yes-or-no question at its marker: 被告是否已还款？ gives 被告 and 已还款."""
    marker = YES_NO_MARKER.search(question)
    parts = (question[: marker.start()], question[marker.end() :]) if marker else (question, "")
    subject, predicate = (re.sub(r"\W", "", part) for part in parts)
    return (subject, predicate) if predicate else (subject[:-6], subject[-6:])
