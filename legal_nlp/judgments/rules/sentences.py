"""Rules for the convictions and sentences in a criminal decision."""

from legal_nlp.judgments.rules.fragments import OFFENCE, PENALTY
from legal_nlp.judgments.rules.rule import AT_START, Rule

CONVICTS = Rule(
    "sentences.convicts",
    rf"(?:(?<![侵主从累初共罪原曾因前])(?<!前所)犯有?(?!罪|数罪|新罪)|(?<![予加可])以(?![犯被原上、]|[^，。；]{{0,12}}犯(?![罪著公商])))"
    rf"({OFFENCE}(?:[、和及与]{OFFENCE}){{0,9}})",
    ["严某«犯盗窃罪、掩饰、隐瞒犯罪所得罪»，", "«以侵犯著作权罪»判处", "以严某«犯盗窃罪»"],
    ["曾因犯诈骗罪", "系初犯且认罪"],
)
ONE_OFFENCE = Rule("sentences.one_offence", rf"[、和及与]?({OFFENCE})", ["«盗窃罪»和诈骗罪"], ["无罪"])
REMARK = Rule(
    "sentences.remark",
    r"（(?![^（）]{0,12}(?:告人?|诉人)）)[^（）]*+）(?!罪)|（(?:刑期|缓刑|罚金|管制)[^（）。]*+|(?<![^。；\n])(?:刑期|缓刑考验)[^。]*+",
    ["一年«（已缴纳罚金900元）»", "一年«（缓刑考验期从今日起算»。", "一年。«刑期自今日起算»。"],
    ["上诉人（原审被告人）严某"],
)
COMBINES = Rule(
    "sentences.combines",
    f"(?:决定|合并|并罚，?|实际|应当?|收监|[，；](?=执行))(?:对[^，。；]{{1,12}})?(?:合并|[均各])?执行(?=[^，。；]{{0,12}}(?:{PENALTY}|罚金))"
    "|决定合并|并罚，?(?:决定)?判处",
    ["数罪并罚，«决定执行»有期徒刑三年", "«决定合并»为有期徒刑三年", "两罪«并罚，判处»有期徒刑三年"],
    ["刑期从判决执行之日起计算"],
)
IMPOSES = Rule(
    "sentences.imposes",
    r"(?:判处?|处以?|执行|(?:减刑?|改|合并)为|原判(?:刑罚)?的?)(?:被告人|上诉人|原审|罪犯|[〓、其各均：，]|刑期|刑罚)*$",
    ["犯盗窃罪，«判处»", "«判处被告人〓〓»", "«减为»"],
    ["减去", "与前罪"],
)
SENTENCES_NAME = Rule(
    "sentences.sentences_name",
    "判处(?:原审|被告人|被告单位|上诉人|（[^（）]*）)*$",
    ["以盗窃罪«判处被告人»"],
    ["对被告人"],
)
REPRIEVE = Rule(
    "sentences.reprieve",
    "[，、]?缓[期刑](?:[二两2]年)?(?:执行)?",
    ["«，缓期二年执行»"],
    ["，剥夺政治权利"],
    lead=AT_START,
)
NO_TERM = Rule(
    "sentences.no_term",
    "(?P<exempt>免[予于除](?:刑事)?处[罚分])|(?P<acquitted>无罪|不负刑事责任)",
    ["严某犯盗窃罪，«免予刑事处罚»", "严某«无罪»"],
    ["免予缴纳"],
)
FINE = Rule(
    "sentences.fine",
    "罚金[计为：]?(?:共计|合计|人民)?$|处以?$",
    ["并处«罚金»", "并«处»"],
    ["没收财产"],
)
FINE_RESTATED = Rule(
    "sentences.fine_restated",
    "(?:[已未][缴交执][^，。；]{0,6}|剩余|其余|上述|所处|追缴|抵)罚金.{0,3}$",
    ["已缴纳罚金", "其余罚金"],
    ["并处罚金"],
)
FINE_IS_DUE = Rule(
    "sentences.fine_is_due",
    "已[经缴交]|[于限自]|应",
    ["已缴纳", "于十日内缴纳", "应予缴纳"],
    ["，于十日内缴纳"],
    lead=AT_START,
)
PENALTY_REPLACED = Rule(
    "sentences.penalty_replaced",
    "(剥夺政治权利|缓刑)[^，。；]{0,12}[改减短]为$",
    ["«剥夺政治权利五年改为»"],
    ["剥夺政治权利五年，"],
)
HAS_TERM = Rule(
    "sentences.has_term",
    f"{PENALTY}|缓[刑期]|剥夺政治权利|拘留",
    ["死刑", "无期徒刑", "有期徒刑", "拘役", "管制", "缓刑", "剥夺政治权利", "行政拘留"],
    ["十日内还款"],
)
ACCUSED = Rule(
    "sentences.accused",
    "(?<!民事诉讼)(?<!民事)(?<!反诉)被告(?:人|单位)|罪犯",
    ["上诉人（原审被告人）", "罪犯"],
    ["附带民事诉讼被告人"],
)
MAY_BE_ACCUSED = Rule(
    "sentences.may_be_accused",
    "上诉人(?:（[原一]审被告）)?$|被告$",
    ["上诉人", "被告"],
    ["上诉人（原审自诉人）"],
    lead=AT_START,
)
SENTENCE_ONLY = Rule(
    "sentences.sentence_only", "量刑", ["撤销原判的量刑部分"], ["撤销原判的定罪量刑部分"], lead="(?!.*定罪).*?"
)
