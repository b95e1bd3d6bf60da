"""Rules for the statutes that a ruling rests on."""

from legal_nlp.judgments.rules.rule import AT_START, Rule

APPLIES_LAW = Rule(
    "statutes.applies_law",
    "(?:依[照据]|根据|[按参]照|适用)[^。]{0,30}(?:《|法第)",
    ["依照《民法典》", "根据合同法第六十条"],
    ["根据上述事实。"],
)
REFERS_TO_LAW = Rule("statutes.refers_to_law", "规定|第.{1,8}条", ["之规定，判决如下", "第五条，判决"], ["判决如下"])
SUMS_UP = Rule("statutes.sums_up", "综上|据此", ["综上，按第五条", "据此，按第五条"], ["第五条"], lead=AT_START)
ENDS_IN_CITATION = Rule(
    "statutes.ends_in_citation", "(?:规定|[条款项])[。；：]?$", ["对严某适用《刑法》第五条；"], ["应予惩处。"]
)
REASONS_END = Rule(
    "statutes.reasons_end",
    "(?<![定条款项”])；(?=(?:据此|综上|故)?，?(?:依[照据]|根据)[^，]{0,12}《)",
    ["不予支持«；»据此，依照《民法典》"],
    ["第五条；依照《民法典》"],
)
IS_LAW = Rule(
    "statutes.is_law",
    r"(?:法|法典|[通总细规]则|条例|解释|规定|意见|批复|答复|决定|纪要|公约|通知|修正案|安排)[》〉>]?"
    r"(?:（[^（）]*）|[一二三四五])*$",
    ["中华人民共和国民法典", "关于适用〈甲法〉的解释（二）"],
    ["借款合同"],
)
QUOTATION = Rule(
    "statutes.quotation",
    r"(?<=“)[^“”]{12,}+(?=”)|(?<=[简下]称)《[^《》]{2,30}》(?=）)",
    ["第五条“«依照本法第九条的规定办理，不得违反»”", "（以下简称«《解释》»）"],
    ["“第五条”"],
)
