"""Rules for the sums in an order or a claim: which are payments, of what kind, and from whom to whom.

A rule that ends in `$` is tried on the words before a sum, back to the previous sum. An anchored one is tried on the
words after it.
"""

from legal_nlp.judgments.records import AwardKind
from legal_nlp.judgments.rules import fragments
from legal_nlp.judgments.rules.fragments import COURT_FEE, ORDINAL
from legal_nlp.judgments.rules.rule import AT_START, Rule

_LABEL = "[^，；。、]"  # a character of the words that say what a sum is for
_FILLER = "[为是计：，]*(?:人民币)?$"
_BALANCE = (
    "[尚还仍](?:[应需须欠余]|差)|实际?(?:应|再|[赔支给]?付|赔偿)|[剩下]余|余[款额下]|下[剩欠]|应再|再[行赔支给付]"
)

PAYS = Rule(
    "payments.pays",
    f"{fragments.PAYS}|承担(?![^，；。]{{0,6}}责任)|承担(?=[^，；。]{{0,8}}责任[，即计]{{1,2}}(?:人民币)?\\d)|发还|[还再]?付(?=〓)",
    ["陆某«偿还»韩某", "由陆某«承担»900元", "陆某«承担»赔偿责任，即900元", "«发还»韩某", "陆某«付»〓〓900元"],
    ["已支付的赔偿金", "承担连带责任"],
)
REMARK = Rule(
    "payments.remark",
    f"（(?!即[：，]?[^（）]{{0,30}}(?:告|诉人))(?![^（）]*(?:{_BALANCE})[^（）]*元)(?:[^（）]|（[^（）]*+）)*+）|（[^（）]*+$",
    ["900元«（1000元-100元）»", "利息«（以900元为基数。»"],
    ["900元（已付100元，尚应支付800元）"],
)

# Sums that are no payment.
NOT_PAID_BEFORE = [
    Rule(
        "payments.base",
        f"(?:(?<![予加可])以(?![上下及])|按照?|基数|计息本金|其中本金){_LABEL}{{0,14}}$",
        ["利息«以本金»", "«按»"],
        ["以上合计", "予以赔偿"],
    ),
    Rule(
        "payments.periodic",
        f"(?:每个?[月年日天]|按[月年]|月租金|[×*/÷]){_LABEL}{{0,24}}$",
        ["«每月支付抚养费»"],
        ["于本月支付"],
    ),
    Rule("payments.limit", "(?:不得?超过|限额[为是]?|最高额?为?)(?:人民币)?$", ["总额«不超过»"], ["限额内赔偿"]),
    Rule(
        "payments.court_fee",
        f"(?:{COURT_FEE}|减半收取){_LABEL}{{0,8}}$",
        ["案件«受理费»"],
        ["律师费"],
    ),
    Rule(
        "payments.penalty",
        f"(?:罚[金款]|没收|价值|作价|面[额值]|出资额|注册资本){_LABEL}{{0,12}}$",
        ["并处«罚金»", "«没收个人财产»"],
        ["违约金"],
    ),
]
NOT_PAID_AFTER = [
    Rule(
        "payments.is_base",
        r"[作]?为(?:计[算息])?(?:基[数础准]|本金|标准)|[自从][^；。]{4,60}(?:利息|利率|违约金|计[算付息])"
        r"|之?的?(?:逾期|银行|同期|相应)?(?:付款|贷款)?(?:利息|违约金|滞纳金)(?!\d)|计[算息付]",
        ["为基数", "自2020年1月1日起的利息", "的利息损失", "计息"],
        ["及利息", "，并自2020年1月1日起计息"],
        lead=AT_START,
    ),
    Rule("payments.per_unit", "[/／]|每[月年日天]|的?标准", ["/天", "每月", "的标准"], ["，每月"], lead=AT_START),
    Rule(
        "payments.is_limit",
        "[的之]?(?:[^，；。〓]{0,6}(?:限额|范围)之?内|为限)",
        ["限额内", "为限"],
        ["，限十日内付清"],
        lead=AT_START,
    ),
    Rule(
        "payments.borne_by_oneself",
        "，?由?〓*(?:自行|自己|本人)(?:[承负]担|处理)|，?由?〓*自[负理担]",
        ["由〓〓自行承担", "，〓〓自负"],
        ["，其余损失自负"],
        lead=AT_START,
    ),
]
ALREADY_PAID = Rule(
    "payments.already_paid",
    f"(?:(?<![不未])(?:扣[除减]|减[去除]|[抵折][扣减除]|除去)|(?<!〓)已经?(?:先行|实际)?[预垫支给赔]?[付偿交还缴收]|〓已经?[^的，；。]{{1,6}}$"
    f"|含){_LABEL}{{0,40}}$",
    ["«扣除〓〓已支付的»", "«已付»"],
    ["返还〓〓垫付款"],
)
CONDITION = Rule(
    "payments.condition",
    "(?:^|(?<=[，、]))(?:[如若]果?(?![数期下实])|逾期(?:未|不|则|[，的])|否则)",
    ["«如»陆某逾期，另付", "到期付清，«否则»另付"],
    ["如数退还", "支付逾期利息"],
)
CONFISCATES = Rule(
    "payments.confiscates",
    "上缴|没收|扣押|在案|退[缴出]|暂[扣存]|冻结",
    ["上缴国库", "予以没收", "扣押的现金", "在案款", "退缴的赃款", "暂存于本院的", "冻结的存款"],
    ["责令退赔"],
)

# Sums that take the place of those before them, or that only itemise one.
TOTAL = Rule(
    "payments.total",
    f"(?:[共合总小]计|[总合]共|总额|累计|共|计)(?:应?[赔支给偿][偿付]|金额|款项?|损失)?{_FILLER}",
    ["，«合计人民币»", "以上«共计赔偿»"],
    ["共同赔偿", "计算的利息"],
)
NAMES_NOTHING = Rule(
    "payments.names_nothing",
    rf"(?:[^\w〓]|[以上述前此等的各项款费用经济损失本息几两和及]|{ORDINAL}|\d|第|赔偿|总|人民币)*+$",
    ["，以上各项损失", "。上述一、二项"],
    ["，误工费、护理费"],
    lead=AT_START,
)
SHARE = Rule(
    "payments.share",
    rf"(?:%|百分之.{{1,3}}|分之.|一半)[^，；。]{{0,8}}[，]?(?:即|计|为|共|合|折合)?(?:[共合]?计|赔偿|款)?{_FILLER}|^，?即(?:[共合]计)?{_FILLER}|[=＝]$",
    ["的60«%，即»", "«，即»", "×0.6«＝»"],
    ["及利息"],
)
BALANCE = Rule("payments.balance", f"(?:{_BALANCE})[^；。、]{{0,40}}$", ["，«尚应支付»", "，«余款»"], ["，并支付利息"])
ITEMISES = Rule(
    "payments.itemises", "^[，。；]?\n?(?:其中|包[括含]|具体|分别为|即：)|^：", ["，其中医疗费", "：车损"], ["，另付"]
)
INSTALMENT = Rule(
    "payments.instalment",
    r"[日底]前?(?:一次性)?(?:再|各)?(?:支付|给付|偿还|归还|付清?|还)(?:余款|剩余的?)?(?:人民币)?$|[首第].?期[^，；。]{0,20}$"
    "|余款(?:人民币)?$",
    ["，于2021年3月1«日前支付»", "«第二期»", "，«余款»"],
    ["于十日内支付违约金"],
)
REFERS_BACK = Rule(
    "payments.refers_back", "上[述列]|前述|以上|[该此]款", ["对上述", "对前述", "对以上", "该款"], ["另付"]
)

# Who pays whom. Mentions of parties are blanked out.
PAYEE_BEFORE = Rule(
    "payments.payee_before",
    f"(?:[向给还]|{fragments.PAYS}[予与]?|[赔付])$",
    ["于十日内«向»", "«赔偿»"],
    ["由"],
)
BYSTANDER_BEFORE = Rule("payments.bystander_before", "(?:[对代替因就]|(?<![〓项决])为)$", ["«代»"], ["由"])
BYSTANDER_AFTER = Rule(
    "payments.bystander_after",
    "的|所|已|[先垫预]|名下|投保",
    ["的损失", "所有的车", "已付", "垫付的", "名下", "投保的"],
    ["于十日内"],
    lead=AT_START,
)
JOINTLY = Rule("payments.jointly", "连带|共同", ["连带赔偿", "共同偿还"], ["各赔偿"])
EACH = Rule("payments.each", "各(?![项种类自])|每人|分别", ["«各»赔偿", "每人赔偿", "分别赔偿"], ["各项损失"])
JOINTLY_LIABLE = Rule(
    "payments.jointly_liable",
    "(?:[承负]担?|互负)(?:连带|共同)[^，；。]{0,8}责任|连带[^，；。]{0,4}(?:清偿|赔偿|偿还)(?=[，；。]|$)",
    ["对上述债务«承担连带清偿责任»", "由〓〓«连带清偿»。"],
    ["承担补充责任"],
)
PARTLY_LIABLE = Rule(
    "payments.partly_liable",
    "范围内|为限|不能清偿|不承担",
    ["在900元范围内", "以900元为限", "不能清偿部分", "不承担"],
    ["对上述债务"],
)

# What a sum is for. Of the rules that match the words before it, the one that matches first in the text counts.
KINDS: list[tuple[Rule, AwardKind]] = [
    (
        Rule(
            "payments.principal",
            "[借贷欠]款|本金|透支|代偿",
            ["偿还借款", "本金", "透支款", "代偿款"],
            ["货款"],
        ),
        "principal",
    ),
    (Rule("payments.interest", "[利罚]息|复利|资金占用", ["利息", "复利", "资金占用费"], ["本金"]), "interest"),
    (
        Rule("payments.liquidated_damages", "违约金|滞纳金", ["违约金", "滞纳金"], ["赔偿金"]),
        "liquidated_damages",
    ),
    (
        Rule(
            "payments.wages",
            "工资|加班|劳[动务]报酬|经济补偿|奖金|提成|工伤|伤残补助|劳动合同",
            [
                "工资",
                "加班费",
                "劳动报酬",
                "经济补偿金",
                "奖金",
                "提成",
                "工伤待遇",
                "伤残补助金",
                "解除劳动合同赔偿金",
            ],
            ["误工费"],
        ),
        "wages",
    ),
    (
        Rule("payments.maintenance", "(?<!被)[抚赡扶][养育]费", ["抚养费"], ["被扶养人生活费"]),
        "maintenance",
    ),
    (
        Rule(
            "payments.expenses",
            "律师|代理费|合理(?:开支|费用|支出)|实现债权|公证费",
            ["律师费", "代理费", "合理开支", "实现债权的费用", "公证费"],
            ["医疗费"],
        ),
        "expenses",
    ),
    (
        Rule(
            "payments.damages",
            "损失|保险(?:赔偿|理赔)?[金款]|[赔理][偿付赔][金款]|医[疗药]费|误工|护理|抚慰|丧葬|[维修][修理]费|施救",
            ["损失", "保险金", "赔偿款", "医疗费", "误工费", "护理费", "抚慰金", "丧葬费", "修理费", "施救费"],
            ["货款"],
        ),
        "damages",
    ),
    (
        Rule(
            "payments.price",
            "(?:货|价|工程|转让|材料|加工|承揽|票据|购.|股[权份金]|合同)款|转让[金费]|租[金赁]|(?:服务|管理|物业|运输?|承包|挂靠|加工|保险?|劳务|仓储)费",
            ["货款", "转让费", "租金", "物业费"],
            ["借款"],
        ),
        "price",
    ),
]
REFUNDS = Rule("payments.refunds", "[返退][还回]", ["返还"], ["偿还"])
COMPENSATES = Rule("payments.compensates", "赔", ["赔付"], ["支付"])
RESTITUTES = Rule("payments.restitutes", "退赔|责令|追缴", ["退赔", "责令退还", "追缴后发还"], ["赔偿"])
