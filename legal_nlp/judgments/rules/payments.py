"""Rules for the sums in an order or a claim: which are payments, of what kind, and from whom to whom.

A rule that ends in `$` is tried on the words before a sum, back to the previous sum. An anchored one is tried on the
words after it.
"""

from legal_nlp.judgments.records import AwardKind
from legal_nlp.judgments.rules import fragments
from legal_nlp.judgments.rules.fragments import COURT_FEE, ORDINAL
from legal_nlp.judgments.rules.rule import AT_START, Rule

_LABEL = "[^，；。、]"  # a character of the words that say what a sum is for
_BEFORE_VERB = f"(?:(?!{fragments.PAYS}|承担){_LABEL})"
_FILLER = "[为是计：，]*(?:人民币)?$"
_BALANCE = (
    "[尚还仍](?:[应需须欠余]|差)|实际?(?:应|再|[赔支给]?付|赔偿)|[剩下]余|余[款额下]|下[剩欠]|应再|再[行赔支给付]"
)

PAYS = Rule(
    "payments.pays",
    f"{fragments.PAYS}|承担(?![^，；。]{{0,6}}责任)"
    r"|承担(?=(?:连带|共同)?(?:赔偿|清偿|给付|偿还)责任|[^，；。]{0,8}责任[，即计]{1,2}(?:人民币)?\d)|[还再]?付(?=〓)"
    "|[付还]清(?![之时日止为全])",
    ["陆某«付清»所欠的", "陆某«偿还»韩某", "由陆某«承担»900元", "陆某«承担»赔偿责任，即900元", "陆某«付»〓〓900元"],
    ["已支付的赔偿金", "承担连带责任"],
)
_ACCRUED = (
    "(?:截[至止]|暂[计算]|[计算]至|日[止前]|前期)[^（），；。以]{0,30}，?"
    r"(?:利息|违约金|[为计共])[^（），；。以]{0,8}\d[\d.，]*万?元"
)
REMARK = Rule(  # one that gives the balance, or the interest that has accrued, is a part of the order
    "payments.remark",
    rf"（(?!即[：，]?〓)(?![^（）]*(?:{_BALANCE})[^（），；]{{0,20}}\d[\d.，]*万?元)(?!(?<=[息金失利]（)[^（）]*?{_ACCRUED})"
    r"(?:[^（）]|（[^（）]*+）)*+(?:）|$)|\[[^\[\]]*[×*][^\[\]]*\]",
    ["900元«（1000元-100元）»", "利息«（以900元为基数。»", "900元«[（1100元-100元）×90%]»"],
    ["900元（已付100元，尚应支付800元）", "及利息（截至2020年1月1日的利息为90元，此后另计）"],
)
FEES_FOLLOW = Rule(
    "payments.fees_follow",
    f"(?<![^，。；元\\n])(?:{ORDINAL}、)?(?:本案|[一二]审|[本反]诉)?的?(?:案件)?"
    f"(?:{COURT_FEE}|案件(?=\\d)|(?:给付|诉讼|请求)?标的)(?=.{{0,200}}[负承]担(?!连带))",
    ["合计900元，«案件受理费»50元，由陆某负担"],
    ["对货款900元、案件受理费50元承担连带责任"],
)

# Sums that are no payment.
NOT_PAID_BEFORE = [
    Rule(
        "payments.base",
        f"(?:(?<![予加可])以(?![上下及前后内外])|按(?!揭)|基数|计息本金|其中本金){_BEFORE_VERB}{{0,14}}$",
        ["利息«以本金»", "«按»"],
        ["以上合计", "予以赔偿", "按责任比例赔偿"],
    ),
    Rule(
        "payments.periodic",
        f"(?:每个?[月年日天]|按[月年](?![利息])|月租金){_LABEL}{{0,24}}$|[×*÷]$",
        ["«每月支付抚养费»", "9天«×»"],
        ["于本月支付", "鹭A×××××号车损失"],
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
        f"(?:罚[金款]|没收){_BEFORE_VERB}{{0,12}}$",
        ["并处«罚金»", "«没收个人财产»"],
        ["违约金"],
    ),
    Rule(
        "payments.valuation",
        f"(?:(?<!现金)价值|作价|出资额|注册资本){_FILLER}",
        ["返还价值"],
        ["现金价值", "赔偿租赁物价值"],
        lead="(?s:(?!赔).)*?",
    ),
    Rule("payments.declared", "^[^，；。〓]{0,2}确认", ["一、确认〓〓享有债权"], ["支付双方确认的"]),
]
NOT_PAID_AFTER = [
    Rule(
        "payments.is_base",
        r"[作]?为(?:计[算息])?(?:基[数础准]|本金|标准)"
        r"|[自从](?![^，；。]{0,30}[日月]内)(?:[^；。]{4,60}(?:利息|利率|违约金|计[算付息])|\d{4}年[\d月日]{3,6}起)"
        r"|之?的?(?:逾期|银行|同期|相应)?(?:付款|贷款)?(?:利息|违约金|滞纳金)(?!\d)|计[算息付]",
        ["为基数", "自2020年1月1日起的利息", "的利息损失", "计息"],
        ["及利息", "，并自2020年1月1日起计息", "自判决生效之日起十日内付清并计息"],
        lead=AT_START,
    ),
    Rule(
        "payments.describes", "的?(?:行为|股[权份]|债权|出资(?!款))", ["的行为无效", "股权"], ["给韩某"], lead=AT_START
    ),
    Rule("payments.allots", "[归由]〓*(?:继承|所有|分得)", ["归〓〓所有"], ["由〓〓赔偿"], lead=AT_START),
    Rule("payments.in_default", "[^，；。]{0,8}不能清偿", ["债务的不能清偿部分"], ["，不能清偿的"], lead=AT_START),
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
OWN_SHARE = Rule(
    "payments.own_share",
    f"自(?:[负理]|行|己){_LABEL}{{0,12}}，?[即计]?$",
    ["由〓〓«自负30%计»", "«自行承担损失»"],
    ["赔偿"],
)
ALREADY_PAID = Rule(
    "payments.already_paid",
    f"(?<![不未])(?<!已)(?:扣[除减]|减[去除]|[抵折][扣减除]|除去)(?:(?![后外]){_LABEL}){{0,40}}$"
    f"|(?<![^，；。（]){_BEFORE_VERB}{{0,60}}?(?:已经?|先行|〓(?=[垫预]付))[^，；。、]{{0,12}}?[付偿交还缴收]{_LABEL}{{0,40}}$",
    ["«扣除免赔额»", "，«〓〓已支付〓〓的»"],
    ["返还〓〓垫付款", "给付〓〓已垫付的赔偿金", "扣除免赔额后赔偿"],
)
CONDITION = Rule(
    "payments.condition",
    "(?:^|(?<=[，、]))(?:[如若]果?(?![数期下实])|逾期(?:未|不|则|[，的])|否则)",
    ["«如»陆某逾期，另付", "到期付清，«否则»另付"],
    ["如数退还", "支付逾期利息"],
)
CONFISCATES = Rule(
    "payments.confiscates",
    "上缴|没收|扣押|在案|退[缴出]|暂[扣存]|冻结|追缴|发还|[赃毒赌][款资]|[违非]法所得",
    [
        "予以追缴",
        "发还韩某",
        "赃款",
        "违法所得",
        "上缴国库",
        "予以没收",
        "扣押的现金",
        "在案款",
        "退缴的",
        "暂存于本院的",
        "冻结的存款",
    ],
    ["责令退赔违法所得，发还韩某"],
    lead="(?!.*(?:责令[^，]{0,60}退[赔还]|(?<![已所])退赔(?!的|款)))(?s:.*?)",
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
    "payments.itemises",
    "^[，。；]?\n?(?:其中|包?[括含](?!已)|具体|分别为|即：)|^：",
    ["，其中医疗费", "：车损"],
    ["，另付"],
)
ENDS_ITEMS = Rule("payments.ends_items", "[。；并另及]", ["，并支付", "；赔偿"], ["，〓〓承担"])
SETS_OFF = Rule(
    "payments.sets_off", "相互?(?:抵|折抵|冲抵)|(?:抵[销消扣]|[折冲]抵)后", ["上述两项相抵，", "抵销后，"], ["抵押"]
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
    f"(?:[向给还至欠]|{fragments.PAYS}[予与]?|[赔付])$",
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
EACH = Rule(
    "payments.each",
    "各(?![项种类自])|每人|分别(?!.*元.*元)",
    ["«各»赔偿", "每人赔偿", "分别赔偿5元"],
    ["各项损失", "分别赔偿甲5元、乙6元"],
)
JOINTLY_LIABLE = Rule(
    "payments.jointly_liable",
    "(?:[承负]担?|互付)(?:连带|共同)[^，；。]{0,8}责任|连带[^，；。]{0,4}(?:清偿|赔偿|偿还)(?=[，；。]|$)",
    ["对上述债务«承担连带清偿责任»", "由〓〓«连带清偿»。"],
    ["承担补充责任"],
)
GUARANTEES = Rule("payments.guarantees", "[^，；。〓]{0,20}?[对就]", ["应对上述债务"], ["的上述债务"], lead=AT_START)
MUTUALLY = Rule("payments.mutually", "对其所|对各自", ["对其所承担的费用", "对各自的份额"], ["对其中的本金"])
NOT_LIABLE = Rule(
    "payments.not_liable", "不能[清偿][偿还]|不足部分|不$", ["对不能清偿部分", "对不足部分", "〓〓不"], ["对上述债务"]
)

# What a sum is for. The word nearest to it counts or, before a total, the first.
KINDS: list[tuple[Rule, AwardKind]] = [
    (
        Rule(
            "payments.principal",
            "[借贷]款|(?<![货程价让]款)(?<!股)本[金息]|欠款|透支|代偿",
            ["偿还借款", "本金", "欠款", "透支款", "代偿款"],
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
            "(?<![息用])损失|保险(?:赔偿|理赔)?[金款]|(?<!合同)[赔理][偿付赔][金款]|医[疗药]费|误工|护理|抚慰|丧葬|[维修][修理]费|施救",
            ["损失", "保险金", "赔偿款", "医疗费", "误工费", "护理费", "抚慰金", "丧葬费", "修理费", "施救费"],
            ["货款"],
        ),
        "damages",
    ),
    (
        Rule(
            "payments.price",
            "(?:货|价|工程|转让|材料|加工|承揽|票据|购.|股[权份金]|合同|劳务)款|转让[金费]|租(?:[金赁]|.费)"
            "|(?:服务|管理|物业|运输?|承包|挂靠|加工|保险?|劳务|仓储)费",
            ["货款", "转让费", "租金", "物业费"],
            ["借款"],
        ),
        "price",
    ),
]
REFUNDS = Rule("payments.refunds", "[返退][还回]", ["返还"], ["偿还"])
COMPENSATES = Rule("payments.compensates", "赔", ["赔付"], ["支付"])
RESTITUTES = Rule("payments.restitutes", "退[赔还]|责令", ["退赔", "责令返还"], ["赔偿"])
