"""Rules that qualify a trigger: the conditions of the transitions, and the signs of where the reasoning starts."""

from legal_nlp.judgments.rules.rule import AT_START, Rule, within

# Where the reasoning starts.
FINDS_FACTS = Rule(
    "body.finds_facts",
    "(?:审理|本院|审)查明(?!的)|事实如下|[如以]下事实",
    ["经审理查明，", "本院认定事实如下", "本院确认以下事实"],
    ["根据审理查明，", "本院查明的事实表明"],
    lead="(?!根据|结合|从|关于)[^。]*?",
)
ABOUT_EVIDENCE = Rule(
    "body.about_evidence",
    "证据|证言|真实性|关联性|证明力|采信",
    [
        *("本院认为，该证据不完整", "本院认为，证言矛盾", "本院认为，借条真实性存疑", "本院认为，照片无关联性"),
        *("本院认为，录音证明力弱", "本院认为，收据可以采信"),
    ],
    ["本院认为，证据确实，严某构成盗窃罪"],
    lead="(?![^。]*(?:构成|焦点))[^。]{0,80}",
)
OPINION_IN_PASSING = Rule("body.opinion_in_passing", ".，本院认为", ["对该收据，本院认为"], ["本院认为，"])
EARLIER_DECISION = Rule(
    "body.earlier_decision",
    "(?:规定，?|[一原]审(?:法院)?|据此，?)(?:判决|裁定)(?:如下)?：",
    ["依照第五条规定，判决："],
    ["请求判决："],
)
STATES_ISSUE = Rule(
    "body.states_issue",
    "(?:本案|二审|再审)[^，：]{0,8}焦点",
    ["本案的争议焦点是"],
    ["韩某称：本案的焦点是"],
    lead="[^：]{0,60}",
)
DECIDES_POINT = Rule(
    "body.decides_point",
    "经(?:本院)?审?查，|.*本院[^，]{0,6}(?:支持|采[纳信]|准许|确认)",
    ["经审查，申请合法", "该款已还，本院予以确认"],
    ["韩某请求支持其主张"],
    lead=AT_START,
)
HEARING_ENDS = Rule("body.hearing_ends", "审[理查]终结。$", ["本案现已审理终结。"], ["审理终结后，韩某上诉。"])

# Conditions at first instance.
BRINGS_CASE = Rule(
    "body.brings_case",
    "一案|提起公诉|号起诉书|提起(?:刑事)?附带",
    ["严某盗窃一案", "向本院提起公诉", "以第5号起诉书", "韩某提起附带民事诉讼"],
    ["原告诉称，"],
)
HAS_CONTENT = Rule(
    "body.has_content",
    "称|请求|理由|认为|认定|意见|为由|提出[^上抗]|查明|指控[：，]|判决[：如]|法院根据",
    [
        *("韩某称，", "请求还款", "理由如下", "原判认为", "原判认定", "其意见是", "以过重为由", "严某提出其系自首"),
        *("经审理查明", "检察院指控：", "一审判决：", "一审法院根据证据"),
    ],
    ["严某不服，提出上诉。"],
)
ANNOUNCES = Rule(
    "body.announces",
    "(?:查明|认定|认为|事实|如下|请求|称|判决|指控|判令|诉求)[为是]?[：，]",
    ["一审法院认为，"],
    ["一审法院认定的数额有误，"],
    lead="[^，：]{0,60}",
)
REPORT_FINDS = Rule(  # an editor's report says 法院 where the judgment said 本院
    "body.report_finds", "法院[^，]{0,4}查明", ["法院经审理查明，"], ["青岚市中级人民法院查明"], lead="[^，]{0,4}"
)
ASKS_TO_FIND = Rule(
    "body.asks_to_find",
    "(?:未|没有|不|请求)(?:(?!查明).){0,11}查明",
    ["综上，请求法院查明事实"],
    ["经审理查明，双方未查明原因"],
    lead="(?:(?!查明).)*?",
)
COURT_SPEAKS = Rule("body.court_speaks", "经查|本院", ["经查，不实", "本院不予采纳"], ["对该意见，韩某不认可"])
NAMES_HEARING = Rule(
    "body.names_hearing",
    "本院|审理|审查|庭审|复核|法庭|本案|证据|质证|认定|确认",
    [
        *("本院查明，", "经审理查明，", "经审查查明，", "经庭审，查明", "经复核查明，", "经法庭调查，查明"),
        *("本案查明的事实", "根据证据，查明", "经质证，查明", "可以认定以下事实", "可以确认以下事实"),
    ],
    ["经查实，陆某转移了财产，请求本院判令还款", "后原告经多方打听，查明陆某已搬走"],
    lead="(?:(?!查[明实，：]).)*?",
)
OUTSIDER_SPEAKS = Rule("body.outsider_speaks", "案外人", ["案外人乔某称，"], ["申请人乔某称，"], lead=AT_START)
TAKES_UP_CLAIM = Rule("body.takes_up_claim", "[对于]", ["关于原告诉称，"], ["原告韩某对此诉称"], lead=within(3))
ACCUSES = Rule("body.accuses", "诉|指控", ["原告诉称，", "检察院还指控："], ["申请人称，"], lead=within(60))
ANSWERS = Rule("body.answers", "辩[称护]", ["被告辩称，"], ["被告称，"], lead=within(59))

# Conditions on review. A party's grounds often begin by naming what the lower court did, and go on to call it wrong.
NAMES_THIS_COURT = Rule("body.names_this_court", "本院", ["本院依法组成合议庭"], ["该院依法组成合议庭"])
DISPUTES = Rule(
    "body.disputes",
    "错误|不[清当足符公]|有误|违[法反]|正确|清楚|无异议|属实|依据。|过[重轻高低]|矛盾",
    [
        *("原判认定错误，", "原判认定事实不清，", "原判计算有误", "一审程序违法", "原判适用法律正确"),
        *("原判认定事实清楚，", "对原判无异议", "一审查明的事实属实", "原判没有依据。", "原判量刑过重", "原判前后矛盾"),
    ],
    ["一审法院认为，韩某的主张依据不足"],
    lead="(?![^，]*(?:查明|认为|判决)[：，])" + within(59),
)
NAMES_LOWER_COURT = Rule(
    "body.names_lower_court",
    "[原一]审(?![原被]告|自诉|附带|第三)|原判|经",
    ["一审法院受理后", "原判以盗窃罪", "经二审开庭"],
    ["原审被告人严某不服"],
    lead=AT_START,
)
RECOUNTS_TRIAL = Rule(
    "body.recounts_trial",
    "作出[^：]{0,60}(?:判决|裁定)书?[，：]认定",
    ["该院作出刑事判决，认定严某犯盗窃罪"],
    ["原判认定，严某窃得手机"],
)
RESPONDENT_SPEAKS = Rule(
    "body.respondent_speaks",
    "[^，：]{0,8}被(?:上诉|申请)人|[^，：]*(?:答辩|针对)",
    ["被上诉人对上诉理由不认可", "韩某针对上诉请求称"],
    ["陆某上诉称，被上诉人"],
    lead=AT_START,
)
ANSWERS_APPEAL = Rule(
    "body.answers_appeal",
    "被上诉人[^，]*(?:答辩|辩称)|[^，]*二审[^，]{0,4}(?:答辩|辩称)",
    ["被上诉人韩某辩称，", "韩某二审中答辩称，"],
    ["被告陆某辩称，"],
    lead=AT_START,
)
NAMES_TRIAL = Rule("body.names_trial", "[原一]审", ["被上诉人在一审中辩称"], ["被上诉人辩称"], lead=within(29))
SAME_COURT_ON_APPEAL = Rule(
    "body.same_court_on_appeal", "本院二审", ["本院二审认为，"], ["本院再审认为，"], lead=AT_START
)
EARLIER_APPEAL = Rule(
    "body.earlier_appeal", "二审(?!辩护人|检察员)", ["二审另查明，"], ["二审辩护人提出"], lead="(?:本院)?"
)
PROTEST = Rule("body.protest", "抗诉", ["检察院抗诉认为，"], ["乔某上诉称，"])
THIS_APPEAL = Rule(
    "body.this_appeal",
    "称|理由|为由|请求|上诉要求|本院|宣判|提出[^上]|认为|^[上抗]诉",
    [
        *("陆某上诉称", "其上诉理由", "以过重为由上诉", "陆某上诉请求", "陆某上诉要求改判", "陆某上诉至本院"),
        *("宣判后，陆某上诉", "严某上诉提出其系自首", "检察院抗诉认为", "上诉意见如下"),
    ],
    ["陆某对另案提出上诉。"],
)
GIVES_GROUNDS = Rule(
    "body.gives_grounds", "[上抗申]诉称|再审称|：", ["陆某上诉称", "乔某申请再审称", "上诉理由："], ["陆某提出上诉。"]
)
STATES_APPEAL = Rule("body.states_appeal", "上诉(?:称|请求|理由|提出)", ["陆某上诉请求："], ["陆某提出上诉。"])
TRIAL_ROLES = Rule(
    "body.trial_roles",
    "[原被]告|公诉机关|指控",
    ["原告诉称，", "公诉机关认为，", "检察院指控，"],
    ["韩某辩称，"],
    lead=within(59),
)
APPELLANT_ARGUES = Rule(
    "body.appellant_argues",
    "上诉人(?![^，：]*(?:针对|答辩))",
    ["2、上诉人严某辩称，"],
    ["2、上诉人韩某针对陆某的上诉辩称，", "被上诉人辩称，"],
    lead=r"(?:\d{1,2}[、.])",
)
OWN_COUNSEL = Rule("body.own_counsel", "辩护", ["其辩护人提出，"], ["韩某辩称，"], lead=within(39))
APPEAL_COURT_SPEAKS = Rule(
    "body.appeal_court_speaks",
    "本院|二审|^经审理查明",
    ["本院另查明，", "二审查明，", "经审理查明，"],
    ["另查明，"],
    lead=within(39),
)
RETRIAL_COURT_SPEAKS = Rule(
    "body.retrial_court_speaks",
    "本院|再审|^经审理查明",
    ["本院另查明，", "再审查明，", "经审理查明，"],
    ["二审查明，"],
    lead=within(39),
)
REVIEW_COURT_SPEAKS = Rule(
    "body.review_court_speaks",
    "本院|复核|^经审理查明",
    ["本院另查明，", "经复核确认：", "经审理查明，"],
    ["二审查明，"],
    lead=within(39),
)

# What kind of document it is, where it names no instance.
REVIEWS_SENTENCE = Rule(
    "body.reviews_sentence",
    "复核终结|报[请送]本院(?:核准|复核)",
    ["现已复核终结", "并依法报请本院核准"],
    ["对鉴定进行了复核"],
)
HAS_PETITION = Rule("body.has_petition", "申请再审称", ["乔某申请再审称"], ["可以申请再审"])
HAS_LOWER_COURT = Rule(
    "body.has_lower_court",
    "[原一]审|原判",
    ["一审法院认为", "原判认定"],
    ["本院经审理查明"],
)
GIVES_REASONS = Rule(
    "body.gives_reasons",
    "本院(?:经审[理查])?认为|依[照据].{0,8}《|本院予以确认",
    ["本院认为，", "依照《民法典》", "该协议合法，本院予以确认"],
    ["法院认为，"],
)
