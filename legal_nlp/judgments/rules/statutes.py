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

# The spelling of a title.
_OPENS = "[《〈<＜﹤（]|&(?:amp；)?lt；+"
_CLOSES = "[》〉>＞﹥）]|&(?:amp；)?gt；+"
_COUNTRY = "中[华国某][^法]{0,5}?共、?和国?"  # typists often drop or double a character of it
NOISE = Rule(
    "statutes.noise",
    r"\s|（[^（）]*(?:\d{4}|修[正订])[^（）]*）",
    ["最高人民法院«\n»关于", "公司法«（2013年修正）»"],
    ["若干问题的解释（二）"],
)
ISSUER = Rule(
    "statutes.issuer",
    "(最高人民法院|最高人民检察院|公安部|司法部)、?",
    ["«最高人民法院、»最高人民检察院"],
    ["关于"],
    lead=AT_START,
)
WRAPPED = Rule(
    "statutes.wrapped", "[《〈](关于.*)[》〉]$", ["《关于民事诉讼证据的若干规定》"], ["《甲法》实施办法"], lead=AT_START
)
INNER_TITLE = Rule(
    "statutes.inner_title",
    f"(?<=关于适用|关于执行|贯彻执行)(?:{_OPENS})?(?:{_COUNTRY})?(\\w{{1,12}}?(?:法典|法(?!律|典|通则)|通则))(?:{_CLOSES})?",
    ["关于适用«<中华人民共和国民事诉讼法>»的解释", "关于适用«合同法»若干问题的解释"],
    ["关于执行程序中计算利息适用法律若干问题的解释"],
)
NATIONAL_LAW = Rule(
    "statutes.national_law",
    "(国?(?:(?!关于)[^省市区国]){1,20}?(?:(?<![办司])法|法典|法[通总]则|法实施条例))$",
    ["刑法", "中华人民共和国民法典", "商标法实施条例"],
    ["诉讼费用交纳办法", "德国民法典"],
    lead=f"(?:{_COUNTRY})?",
)
BY_SUPREME_COURT = Rule(  # it alone interprets the law for trials. 关于办理… is often issued with the procuratorate
    "statutes.by_supreme_court",
    "关于(?:适用〈|执行〈|贯彻执行〈|审理|民事诉讼|确定民事).*(?:解释|规定|意见|批复)",
    ["关于审理民间借贷案件适用法律若干问题的规定"],
    ["关于办理盗窃刑事案件适用法律若干问题的解释"],
    lead=AT_START,
)
