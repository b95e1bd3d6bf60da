"""Rules for the list of the parties, and for the sentence that ends it."""

from legal_nlp.judgments.records import Instance
from legal_nlp.judgments.rules.fragments import COURT, ORGANIZATION, ROLE
from legal_nlp.judgments.rules.rule import AT_START, Rule, within
from legal_nlp.text.numerals import YEAR

_AFTER_NAME = "住所|住址|(?:委托|法定)(?:诉讼)?代[理表]人|(?:主要)?负责人|经营者|辩护人|曾?因涉嫌|曾?因犯|曾因|因本案"
_NEXT_ROLE = "(?:[原一二]审)?(?:[原被]告|被?上诉人|第三人|附带民事|再审申请人|被申请人)"
_LETTER = rf"(?:(?!{_AFTER_NAME}|{_NEXT_ROLE})[^，。；：（）、\n])"
# A bracket inside a name, as in 云杉（青禾）设备有限公司, belongs to it. One after it gives another name or a remark.
_INNER_BRACKET = rf"（(?!以下|下称|简称|[又曾原别绰化小自系即]|外号)[^，。；：（）\n]{{1,12}}）(?!男|女|系|于){_LETTER}"
_LATIN_COMMA = "(?<=[A-Za-z.])，(?=[A-Za-z])"
_NAME = rf"{_LETTER}(?:{_LETTER}|{_INNER_BRACKET}|{_LATIN_COMMA}){{0,90}}+(?:（(?:[^（）]{{2,4}}合伙|集团)）)?"
# A semicolon also parts a name from its particulars, so it lists names only where a bare one follows.
_SEMICOLON = (
    rf"；\n?(?!{ROLE}|[男女住系现]|.{{1,4}}族|.{{0,6}}(?:文化|职业|[代负][理表责]人)|[农居]民|无业|务工)"
    rf"(?=(?:[^\W\d]{{2,4}}|[^，。；：\n]{{2,30}}(?:{ORGANIZATION}))(?:[；。\n]|$))"
)

ENTRY = Rule(
    "parties.entry",
    rf"(?P<role>{ROLE})(?:[一二三四五六七八九\d](?=：)|：（[^（）\n]{{1,50}}[告人]）)?[：，]?\n?(?:自报名?)?"
    rf"(?P<names>{_NAME}(?:(?:、|{_SEMICOLON}){_NAME}){{0,30}})",
    [
        "«原告：韩某、陆某»，住东村。",
        "«原告：韩某；陆某»。",
        "«被告：陆某»；汉族。",
        "«上诉人（原审被告）远帆（青岚）运输有限公司»（以下简称远帆公司）",
    ],
    ["委托代理人乔某"],
    lead=AT_START,
)
ENTRY_START = Rule(
    "parties.entry_start",
    rf"(?<![^\n。；.，、])(?={ROLE})|(?<![审诉请被暨兼（])(?={ROLE}：)"
    r"|(?<![审诉被暨兼（系为是的与及和二两三四五六各列述上位名本案讼原对向因])(?=[原被]告|第三人|被?上诉人)",
    ["住东村。公诉机关白鹭县人民检察院", "住东村申请人：韩某", "住东村被告陆某"],
    ["系原告之子"],
)
RELATED_TO_PARTY = Rule(
    "parties.related_to_party",
    "(?:系|上[述列]|以上|[二两三四及]|[为因]与)、$",
    ["乔某，系、", "原告韩某为与、"],
    ["住东村。、"],
)
NOT_A_NAME = Rule(
    "parties.not_a_name",
    "^(?:之|系|均|在|因|共同|现|曾因|到案|[员职]工|职员|公司|单位|法务|经理|所在|本人|[父母]亲|丈夫|妻子"
    "|[儿女][子儿]|亲属|提[出请]|建议|报送)"
    r"|[及与]其?$|代理|辩护|代表人|负责人|之[父母妻夫子女兄弟姐妹]|(?<!美)的|[诉辩]称|\d年\d|认为|犯.+罪",
    [
        *("公司员工", "韩某及其", "韩某特别授权代理", "严某指定辩护", "韩某等诉讼代表人", "远帆公司负责人", "韩某之妻"),
        *("韩某的邻居", "韩某诉称", "严某2020年3月被拘留", "韩某认为", "严某犯盗窃罪"),
    ],
    ["韩某", "青岚美的电器商行"],
)
ORGANIZATION_NAME = Rule(  # it may have words that no person's name has
    "parties.organization_name",
    r".{3,}(?:公司|厂|商行|[商酒饭]店|合作社|中心|经营部|事务所|医院|学校|银行|集团|[支分]行)$",
    ["远帆货运代理有限公司", "现代木业有限公司", "均达建材商行"],
    ["均系远帆公司", "韩某所在的远帆公司", "所在公司"],
    lead=r"(?!系|[均现](?:[系为住在任]|就职)|共同|.*(?:(?<!美)的|代[理表]人|辩护人|[诉辩]称|\d年\d))",
)
REMARK = Rule(
    "parties.remark",
    rf"(?<=..)(?:[男女]\d|系(?!统|列)|现住|户籍|统一社会|组织机构|身份证|地址|出生|(?:曾?于)?{YEAR}年|提[出请]|报[送请])"
    "|(?<=..)(?:曾?(?<!基)因(?=..)(?!.*公司$)|曾$|不服)|(?<=^.[某×][某×甲乙丙丁])[与用将对以在被持](?=...)"
    "|(?<=[某×])[以与因对]$",
    ["严某«因»琐事", "韩某«以»", "严某某«用»铁棍伤人", "韩某«现住»东村", "白鹭监狱«于二〇二一年»二月提出建议"],
    ["青岚系统工程公司"],
)
REPRESENTATIVE_FOLLOWS = Rule(
    "parties.representative_follows", "、?(?:委托|法定|辩护)", ["委托代理人乔某"], ["，男"], lead=AT_START
)
SHARED_BY_PARTIES = Rule("parties.shared_by_parties", "(?:共同|诉讼|之|[二两])$", ["韩某共同"], ["韩某"])
SEX_FOLLOWS = Rule("parties.sex_follows", "，[男女]", ["，女，住东村"], ["，住东村"], lead=AT_START)
YI_NAME = Rule("parties.yi_name", ".的.{1,2}$", ["阿的木某"], ["韩某的邻居"], lead=AT_START)
LONG_ENOUGH = Rule("parties.long_enough", "..|[甲乙丙丁戊A-Z]", ["韩某", "甲"], ["于"], lead=AT_START)
NAME_ENDS = Rule("parties.name_ends", "[，。（；\n]|$", ["，男", ""], ["因涉嫌盗窃"], lead=AT_START)

# A role tells the instance where the case number does not. The first rule that any party's role matches counts.
INSTANCE_BY_ROLE: list[tuple[Rule, Instance]] = [
    (
        Rule(
            "parties.petitioner",
            "(?:再审申请人|申请再审人|申诉人)(?:（|$)",
            ["再审申请人（一审原告）"],
            ["被申诉人"],
            lead=AT_START,
        ),
        "再审",
    ),
    (Rule("parties.appellant", "上诉(?:人|单位)(?:（|$)", ["上诉人"], ["被上诉人"], lead=AT_START), "二审"),
    (
        Rule(
            "parties.plaintiff",
            "(?:原告|公诉机关|自诉人)(?:（[^审]*)?$",
            ["原告（反诉被告）"],
            ["原告（原审原告）"],
            lead=AT_START,
        ),
        "一审",
    ),
]

# The list ends at the first sentence that tells how the case came to court, or that has a trigger.
PROCEDURE = Rule(
    "parties.procedure",
    "[一两二]案|纠纷案?[，。]|提起公诉|起诉书|向本院(?:提|申|起诉|递交)|本院[^。]{0,30}(?:受理|立案|收到)"
    "|审[理查]终结|诉至本院",
    [
        *("韩某诉陆某一案", "韩某与陆某借贷纠纷，", "检察院提起公诉", "以第5号起诉书指控", "韩某向本院申请执行"),
        *("本院于同日立案", "现已审查终结", "韩某诉至本院"),
    ],
    ["原告韩某，住东村。"],
)
CRIMINAL_RECORD = Rule(
    "parties.criminal_record",
    "拘留|逮捕|取保候审|监视居住|羁押|释放|判处|抓获|服刑",
    [
        *("因本案被刑事拘留", "同月被逮捕", "由本院取保候审", "被监视居住", "现羁押于看守所", "刑满释放"),
        *("曾被本院判处拘役", "次日被抓获", "现在监狱服刑"),
    ],
    ["本院认为，严某应被判处拘役", "指控严某盗窃一案，判处拘役"],
    lead="(?!本院认为|经审|原判|.*(?:提起公诉|起诉书|指控|一案，|本院[^。]{0,30}受理|上诉[。，])).*?",
)
PRISONER = Rule("parties.prisoner", r"(?<![^\n。号、])罪犯", ["刑更9号\n罪犯严某"], ["被告人严某系罪犯"])
SENTENCE_RECOUNTED = Rule(  # of a prisoner, whose case it opens. Of anyone else it is a criminal record
    "parties.sentence_recounted",
    rf"(?:{COURT}|本院)[^。]{{0,80}}(?:判决|判处|裁定)",
    ["白鹭县人民法院于2018年作出刑事判决", "2018年4月3日，本院以盗窃罪判处严某拘役"],
    ["曾因盗窃被白鹭县人民法院判处拘役"],
    lead=rf"(?![^，]{{0,30}}(?:曾|因|被(?!告)))(?:{YEAR}年[^，]{{0,8}}?，?)?",
)
INTRODUCES_PARTY = Rule(
    "parties.introduces_party",
    rf"{ROLE}(?:：|[^，：]{{2,40}}(?:，(?:男|女|住|.族|[曾又]|\d{{4}}年.{{2,7}}生)|[原被]告：|法定代表人|。))",
    ["原告：韩某", "被告陆某，男，住东村"],
    ["原告韩某向本院起诉，请求离婚"],
    lead=AT_START,
)
PLEADS = Rule("parties.pleads", "[诉辩]称", ["原告韩某诉称"], ["原告韩某。"], lead=within(159))
INTRODUCES_REPRESENTATIVE = Rule(
    "parties.introduces_representative",
    "[^，]{0,12}(?:辩护人|代理人|负责人)[^，]{0,12}，",
    ["指定辩护人乔某，远帆律师事务所律师"],
    ["原告诉称，其代理人"],
    lead=AT_START,
)
NAMES_BOTH_SIDES = Rule(
    "parties.names_both_sides",
    r"(?<![被审诉（系、])(?:原告|上诉人|再审申请人|申请人)(?:（[^（）]*+）)?：?"
    r"(?:(?!原告|法定|委托)[^，：（]|（[^（）]*+）){2,80}?[与诉因]",
    ["住东村«原告韩某与»被告陆某"],
    ["系原告韩某与陆某之子"],
)
