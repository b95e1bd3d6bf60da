"""Rules for the judges in a signature, and for the lawyers in the list of parties."""

from legal_nlp.judgments.rules.ending import CLERK_ROLE
from legal_nlp.judgments.rules.rule import AT_START, Rule
from legal_nlp.text.numerals import YEAR

_JUDGE_ROLE = r"(?:代理?|助理)?[审裁]判[长员]|(?:人民)?陪审员|(?<![^\n。])院长"
_NOT_IN_NAME = rf"{_JUDGE_ROLE}|{CLERK_ROLE}|{YEAR}年|[二两][〇○零0OoΟО]|本件|附[：相法本]"

JUDGE = Rule(
    "people.judge",
    rf"(?P<role>{_JUDGE_ROLE})[：、，\n]{{0,2}}(?P<name>(?:(?!{_NOT_IN_NAME})(?:[^\W\d_]|[·×*＊\ue000-\uf8ff])){{2,20}})",
    ["«审判长孟某»人民陪审员乔某", "«代理审判员：孟某»二〇二一年四月二十日"],
    ["书记员韩某", "审判长\n审判员"],
)
REPRESENTATIVE = Rule(
    "people.representative",
    r"(?P<lead>[^。；\n]{0,60}?)(?:代理人|辩护人|代理律师)(?:[暨兼、][^，：]{2,14}?人)?[一二]?(?:（[^（）]{0,20}）)?[：，]?\n?"
    r"(?P<names>(?:(?!代理人)[^，。；：（）\n]){2,30}?)(?:（[^（）]{0,50}）)?(?:，[男女])?[，（：](?:[均分]?别?[系为是])?"
    r"(?P<firm>[^，。；\n]{2,40}?(?:律师[^，。；\n]{0,8}?事[务物]所?(?:[^，。；\n]{1,8}分所)?|援助中心|援助处))(?![^，。；]{0,6}法律工作者)",
    ["«委托诉讼代理人：乔某、孟某，均系远帆律师事务所»律师。", "«指定辩护人乔某，白鹭县法律援助中心»律师。"],
    ["委托代理人乔某，该公司员工。", "委托代理人乔某，白鹭县法律援助中心法律工作者。"],
    lead=AT_START,
)
SHARED = Rule(
    "people.shared",
    "(?P<count>[二两三四五六七八九])(?=名?[原被上申第再附])|共同|上[述列]|以上",
    ["«二»原告", "共同委托", "上列原告的", "以上原告的"],
    ["委托诉讼"],
)
