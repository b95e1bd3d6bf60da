"""Rules for the ways in which an order names a party: by a role, a short name or an abbreviation."""

from legal_nlp.judgments.rules.fragments import ORGANIZATION, SURNAMES
from legal_nlp.judgments.rules.rule import AT_START, Rule

_STANDING = (
    "反诉[原被]告|[原被]告(?:人(?![民寿保])|单位)?|被?上诉(?:人|单位)|第三人|自诉人"
    "|被?申请(?:再审|执行)?人|罪犯|被害(?:人|单位)"
)

ROLE = Rule(
    "mentions.role",
    r"(?P<all>上[述列][二两三四五六七八九\d各]?|(?<!第)[二两三四五六七八九各众]名?)?(?:第(?P<nth>[一二三四五]))?"
    rf"(?:被害人暨|[原一]审|本诉|再审|(?:刑事)?附带民事(?:诉讼)?){{0,2}}(?P<standing>{_STANDING})方?"
    r"(?:（[^（）]{0,30}(?:告|人)）)?：?",
    ["由«二被告»共同赔偿", "«上诉人（原审被告人）»严某", "«原审附带民事诉讼原告人»韩某"],
    ["陆某赔偿韩某"],
)
SHORT_NAME = Rule(
    "mentions.short_name",
    r"（(?:[^（）]{0,40}[，；])?(?:以?下(?:均|统一)?简?称|简称)为?：?[“\"]?([^（）“”\"，或]{2,30})[^（）]{0,20}）",
    ["远帆运输有限公司«（以下简称“远帆公司”）»"],
    ["韩某（曾用名韩某某）"],
)
ORGANIZATION_END = Rule(
    "mentions.organization_end",
    f"(?:{ORGANIZATION}|保险|财险|财保)(?![^，；。、和与及于在向应赔给付]{{0,8}}(?:公司|[支分]行))",
    ["远帆保险白鹭支«公司»于十日内"],
    ["韩某"],
)
LIST_GOES_ON = Rule("mentions.list_goes_on", "(?:[、和及与]|以及|)$", ["、", "和"], ["赔偿"], lead=AT_START)
_NAME_ENDS = "\\d|的|人民币|经济|损失|现金|被[盗骗]|[。；，、]|各[项类种]|[赃医财等共计丧人物因车货]"
_MASKED_NAME = (
    rf"[一-鿿]{{1,2}}?[某×xX*]{{1,2}}"
    rf"(?:[甲乙丙丁]|\d(?![\d.，万元])|(?!{_NAME_ENDS}|[于在应向赔支给退返自])[一-鿿](?={_NAME_ENDS}))?"
)
_ORGANIZATION_NAME = (
    rf"(?:(?!的|损失|经济损|人民币|退赔|被告|[于在向]|〓)[一-鿿（）]){{3,30}}(?:{ORGANIZATION})(?![账帐])"
)
# Those who are paid need not be among the parties: a victim, or a claimant who has not appealed.
NAME_AFTER_ROLE = Rule(
    "mentions.name_after_role",
    rf"(?![暨即各等]|{_NAME_ENDS})(?:(?=.{{1,2}}[某×xX*](?![^，。；、\d]{{0,12}}公司)){_MASKED_NAME}|{_ORGANIZATION_NAME}"
    rf"|(?:(?:(?!被)[一-鿿]){{2,4}}?|[一-鿿]{{2,8}}·[一-鿿]{{2,8}}?)(?={_NAME_ENDS})(?<![费金款]))",
    ["«远帆（青岚）运输有限公司»损失", "«韩某»车辆修理费900元", "«韩小梅»经济损失"],
    ["的经济损失900元", "医疗费900元"],
    lead=AT_START,
)
OUTSIDER = Rule(
    "mentions.outsider",
    rf"(?:(?<=[向给至])|(?<=退赔|赔偿|支付|返还))(?![给])(?:{_ORGANIZATION_NAME}|(?=[{SURNAMES}]){_MASKED_NAME})"
    rf"|(?<=[、，])(?=[{SURNAMES}]){_MASKED_NAME}|(?<=退赔)[{SURNAMES}][一-鿿]{{1,2}}?(?={_NAME_ENDS})",
    ["向«松涛木业有限公司»赔偿", "900元、«乔某»800元", "退赔«韩小梅»900元"],
    ["赔偿医疗费900元", "赔偿高速公路损失"],
)
