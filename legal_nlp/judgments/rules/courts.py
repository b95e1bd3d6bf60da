"""Rules for a court's place and rank, and for the courts below."""

from legal_nlp.judgments.records import CourtLevel
from legal_nlp.judgments.rules.fragments import CASE_NUMBER
from legal_nlp.judgments.rules.rule import Rule

# The Supreme People's Court has prescribed these characters for case numbers since 2016.
PROVINCE_BY_CHARACTER = {
    **{"京": "北京市", "津": "天津市", "沪": "上海市", "渝": "重庆市", "冀": "河北省", "晋": "山西省", "辽": "辽宁省"},
    **{
        "吉": "吉林省",
        "黑": "黑龙江省",
        "苏": "江苏省",
        "浙": "浙江省",
        "皖": "安徽省",
        "闽": "福建省",
        "赣": "江西省",
    },
    **{"鲁": "山东省", "豫": "河南省", "鄂": "湖北省", "湘": "湖南省", "粤": "广东省", "琼": "海南省", "川": "四川省"},
    **{"黔": "贵州省", "云": "云南省", "陕": "陕西省", "甘": "甘肃省", "青": "青海省", "内": "内蒙古自治区"},
    **{"桂": "广西壮族自治区", "藏": "西藏自治区", "宁": "宁夏回族自治区", "新": "新疆维吾尔自治区"},
    "兵": "新疆维吾尔自治区",
}
PROVINCE_BY_START = {name[:2]: name for name in PROVINCE_BY_CHARACTER.values()}

PROVINCE_IN_NAME = Rule(
    "courts.province_in_name",
    f"(?P<known>{'|'.join(PROVINCE_BY_START)})(?![县区路])|[^省市]{{2,3}}省",
    ["«浙江»省白鹭县人民法院", "«云川省»高级人民法院"],
    ["白鹭县人民法院", "河北区人民法院"],
    lead="(?:中华人民共和国)?",
)
PROVINCE_IN_NUMBER = Rule(
    "courts.province_in_number",
    rf"([{''.join(PROVINCE_BY_CHARACTER)}])(?:\d\d|\d{{4}})[民刑行执赔破]",
    ["（2021）浙0421民初77号"],
    ["（2013）青民初字第8号"],
    lead=r".20(?:1[6-9]|[2-9]\d).",
)
LEVELS: list[tuple[Rule, CourtLevel]] = [
    (Rule("courts.supreme", "最高人民法院", ["中华人民共和国最高人民法院"], ["云川省高级人民法院"]), "最高"),
    (Rule("courts.high", "高级", ["云川省高级人民法院"], ["青岚市中级人民法院"]), "高级"),
    (
        Rule(
            "courts.intermediate",
            "中级|海事|知识产权|金融",
            ["青岚市中级人民法院", "青岚海事法院", "青岚知识产权法院", "青岚金融法院"],
            ["白鹭县人民法院"],
        ),
        "中级",
    ),
    (
        Rule(
            "courts.basic",
            "人民法院|(?:[县区市旗]|铁路运输|互联网|基层)法院",
            ["青岚市第一人民法院", "青岚互联网法院"],
            ["青岚军事法院"],
        ),
        "基层",
    ),
]

_NAME_LETTER = (
    r"(?:日照|经济(?=[技开特])|(?<=[省市区县])[于向对]"
    r"|(?!不服|撤销|维持|变更|核准|法院|(?<=[决定书])和|[服销对与及经由向被于日案判决诉])[^\W\d_]|×)"
)
COURT_OR_NUMBER = Rule(
    "courts.court_or_number",
    rf"(?P<court>(?<![维变核])(?!持|更|准[^格]){_NAME_LETTER}{{2,32}}+法院(?:{_NAME_LETTER}{{2,14}}分院)?)"
    rf"|(?P<same>本院)|(?P<number>{CASE_NUMBER})",
    ["不服«白鹭县人民法院»的判决", "«本院»于同日作出", "作出«（2021）鹭0421民初90号»判决"],
    ["向法院起诉"],
)
GENERIC_NAME = Rule(
    "courts.generic_name",
    "[原一二再]审|^(?:人民|上级|下级|基层|该|请求)",
    ["一审法院", "人民法院"],
    ["白鹭县人民法院"],
)
DECISION_FOLLOWS = Rule(
    "courts.decision_follows",
    "[^，。；]{0,40}?(?:判决|裁定|调解书)",
    ["刑事附带民事判决"],
    ["起诉书指控"],
    lead="(?!起诉|抗诉)",
)
CHALLENGED = Rule("courts.challenged", "不服$", ["韩某不服"], ["韩某向"])
DECIDES = Rule(
    "courts.decides",
    "(?:判决|裁定)(?!书)(?![^。]{0,30}号)",
    ["裁定驳回上诉", "于2020年3月2日作出刑事判决"],
    ["作出第7号刑事判决", "审理了本案"],
    lead=r"(?:经[^，。]{2,10}，)?(?:于[^，。号]{4,12}日)?(?:作出)?(?:[民刑]事)?",
)
DECIDES_MERITS = Rule("courts.decides_merits", "[初终再]", ["（2021）鹭04民终9号"], ["（2021）鹭04民申9号"])
