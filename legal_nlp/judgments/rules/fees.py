"""Rules for a court's fees, and for who bears them. Parties and remarks are blanked out."""

from legal_nlp.judgments.rules.fragments import COURT_FEE
from legal_nlp.judgments.rules.rule import AT_START, Rule

NAMES_FEE = Rule(
    "fees.names_fee",
    f"{COURT_FEE}|案件(?:费|受理)|[鉴评][定估]费",
    ["保全费", "案件费", "鉴定费"],
    ["医疗费"],
)
BEARS = Rule(
    "fees.bears",
    "(?:[负承]担|[交缴]纳)(?!的|部分|连带|责任|[^，；。]{0,4}之)",
    ["由〓〓«负担»25元"],
    ["〓〓负担的部分"],
)
REPLACES_ALL = Rule("fees.replaces_all", "[共合总]计|共(?:人民币)?$|其中", ["，合计", "，共", "，其中"], ["，保全费"])
HALVES = Rule(
    "fees.halves", "减半|实收", ["，减半收取", "，实收"], ["，二审受理费减半收取"], lead="(?:(?!受理费|诉讼费).)*?"
)
NOT_A_FEE = Rule(
    "fees.not_a_fee", "标的|给付金额|退[还回]|预[交缴]", ["请求标的", "给付金额为", "退还", "已预交"], ["受理费"]
)
SHARE_FOLLOWS = Rule("fees.share_follows", "[^，；。、〓]{0,12}$", ["受理费人民币"], ["，保全费"], lead=AT_START)
