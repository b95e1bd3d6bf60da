"""Which of a judgment's fields a question asks for, if it asks for nothing else.

A question is read as a set of meanings. One word that is not listed here, such as the 律师 of 原告的律师是谁, makes it
a question for a model.
"""

import re
import unicodedata
from typing import Literal, NamedTuple

from legal_nlp.judgments.records import Instance

Role = Literal["原告", "被告", "上诉人", "被上诉人", "第三人", "公诉机关", "申请人", "被申请人", "当事人"]
Topic = Literal["court", "case_number", "date", "cause", "charge", "ruling"] | Role

_WORDS = {
    "": (  # these add nothing to what is asked
        "请 请问 问 麻烦 劳驾 烦请 能 能否 可以 可否 帮 帮忙 给 告诉 告知 我 我们 你 您 想 想要 需要 知道 了解 列 列举 "
        "罗列 写 写明 说 讲 说明 指出 提供 提取 摘录 抄 复述 概括 总结 简述 归纳 查 查询 查找 找 看 确认 核对 回答 填 "
        "要填 填写 归档 一下 下 出 来 谢谢 把 将 本 该 此 本案 该案 此案 这 那 个 份 起 这件 次 篇 桩 场 案 案子 案件 "
        "案例 官司 判决书 裁定书 调解书 裁判文书 法律文书 文书 文件 文档 文中 的 得 之 是 为 系 了 呢 啊 呀 吧 嘛 吗 "
        "来着 到底 究竟 最终 最后 具体 完整 准确 正式 全部 全体 所有 各 分别 都 一共 总共 有 包括 中 里 里面 当中 上 "
        "上面 由 在 于 以 对 就 从 经 所 或 或者 和 及 与 作为 载明 记载 记录 显示 列明 注明 算 涉及 关于 进行 打 样 "
        "些 一 种 方 一方 还 那么 涉案 摘 抬头 开头 首部 标题 下面 后面 引用 应 应该 按 按照 向 人家 项 条 边 "
        "这次 此次 本案件 该案件 此案件 判决里 判决中 裁定里 裁定中 这回 归到 归入 成 家 那串 最初 最开始"
    ),
    "make": "作 做 制作 出具 出自 来自 下达 下发 发 负责 属 属于",
    "where": "哪里 哪儿",
    "what": "什么 啥 何 哪 哪个 哪些 哪一 哪家 哪一家 哪所 哪间 哪级 多少 几 何种 哪种 什么样",
    "who": "谁 何人 人 哪位 哪几位 哪几个 哪几方 哪一方 哪方 哪边 哪一边 主体 哪家单位 哪个单位",
    "name": "姓名 名字 名称 名 全称 全名 名单 叫",
    "when": "何时 时候 时间 日期 日子 哪天 哪一天 几号 年 月 日 天 年份 年月日 何年 何月 何日 哪年 哪月 哪日 几月",
    "how": "如何 怎么 怎样 怎么样 咋 咋样",
    "court": "法院 人民法院 法庭 院 本院 审判机关 裁判机关 审理机关 审判机构 制作机关",
    "decide": "判 判决 裁判 裁定 裁决 宣判 判处 判定 下判 裁 处理 处置 决定",
    "hear": "审 审理 审判 受理 办 办理 承办 经办",
    "sign": "落款 署 签署 签发 成文 盖 章 盖章 公章 末尾 结尾 文末 尾部 审结 结案",
    "result": "结果 结论 结局 主文 判项 如下",
    "content": "内容 情况 事项 部分 原文",
    "number": "案号 字号 文号 编号 号 号码 案卷号 卷号 编",
    "cause": "案由",
    "dispute": "纠纷",
    "kind": "类 类型 类别 性质 种类",
    "charge": "罪 罪名 何罪",
    "convict": "犯 触犯 构成 涉嫌 定 认定 被控 定性 确定",
    "sue": "起诉 告 状告 诉 诉讼 提告 告上法庭",
    "accuse": "指控 公诉",
    "appeal": "上诉 上的诉 上了诉",
    "bring": "提 提起 提出 发起 启动",
    "object": "不服",
    "after": "完 后 之后 原判",
    "passive": "被",
    "tried": "受审 吃官司",
    "一审": "一审 原审 初审",
    "二审": "二审 终审",
    "再审": "再审",
    "原告": "原告 原告人 起诉人 起诉方",
    "被告": "被告 被告人 被诉方 被起诉人",
    "上诉人": "上诉人 上诉方",
    "被上诉人": "被上诉人 被上诉方",
    "第三人": "第三人",
    "公诉机关": "公诉机关 检察院 人民检察院 检察机关",
    "申请人": "申请人",
    "被申请人": "被申请人",
    "当事人": "当事人 双方 各方 原被告 诉讼参与方",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_WORD = re.compile("|".join([*sorted(_MEANINGS, key=len, reverse=True), "."]))
_ROLES: tuple[Role, ...] = ("原告", "被告", "上诉人", "被上诉人", "第三人", "公诉机关", "申请人", "被申请人", "当事人")
_YES_OR_NO = re.compile("^(?!.*(?:能|可以)).*吗|是否|有没有|是不是")
_WHY = re.compile("为什么|为啥|为何(?![人罪种年时]|法院|$)")
_SUED = re.compile("(?<![原被])(?:告|起诉)(?:的是|了|的?)(?:谁|什么人|何人|哪[些几家])|把谁")
_WHICH_COURT = re.compile("(?:哪.{0,2}|什么|啥|何)(?:人民)?(?:法院|法庭|院)")
_WHAT_CASE = re.compile("(?:什么|啥|哪.?[种类]|何种)样?的?(?:案|官司)")
_A_DOCUMENT = re.compile("书|文[件档]")


class _Rule(NamedTuple):
    topic: Topic
    needs: tuple[str, ...]  # a meaning from each
    allows: str = ""


_A_NAME = "who what name 当事人"
_RULES = [
    _Rule("case_number", ("number",), "what decide court hear"),
    _Rule("date", ("when", "decide sign document"), "what court"),
    _Rule("charge", ("charge",), "what name kind convict decide court accuse 被告 passive"),
    _Rule("cause", ("cause dispute kind what_case",), "what name convict hear court decide charge 当事人"),
    _Rule("court", ("which_court",), "what where name court decide hear sign"),
    _Rule("ruling", ("result",), "what how court decide hear content"),
    _Rule("ruling", ("decide", "how content"), "what court"),
    _Rule("court", ("court", "who name hear"), "what decide sign"),
    _Rule("court", ("court_last",), "what court decide sign"),
    _Rule("court", ("where", "decide hear"), "court"),
    _Rule("ruling", ("decide", "what"), "court content"),
    _Rule("上诉人", ("appeal object", "who 当事人"), f"{_A_NAME} bring after decide court"),
    _Rule("上诉人", ("second_instance", "bring", "who 当事人"), _A_NAME),
    _Rule("被告", ("tried", "who"), _A_NAME),
    _Rule("被告", ("sued",), f"{_A_NAME} sue 原告"),
    _Rule("被告", ("passive", "sue accuse", "who"), _A_NAME),
    _Rule("被告", ("公诉机关", "accuse sue", "who"), _A_NAME),
    _Rule("原告", ("sue", "who 当事人"), f"{_A_NAME} bring court"),
    _Rule("公诉机关", ("accuse", "bring", "who 公诉机关"), _A_NAME),
    *(_Rule(role, (role,), _A_NAME) for role in _ROLES),
    _Rule("当事人", ("原告", "被告"), _A_NAME),
]
_PATTERNS = {
    "sued": _SUED,
    "which_court": _WHICH_COURT,
    "what_case": _WHAT_CASE,
    "second_instance": re.compile("二审"),
    "document": _A_DOCUMENT,
    "court_last": re.compile("(?:法院|机关|机构)(?:是|为|是?哪.{0,2}|是什么)?$"),
}


def topic_of(question: str, instance: Instance | None) -> Topic | None:
    """`instance` is the judgment's. A question about another instance is about another judgment's fields."""
    words = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", question))
    meanings = {_MEANINGS.get(word, "unknown") for word in _WORD.findall(words)} - {"", instance}
    if "unknown" in meanings or _YES_OR_NO.search(words) or _WHY.search(words):
        return None
    signs = meanings | {name for name, pattern in _PATTERNS.items() if pattern.search(words)}
    for topic, needs, allows in _RULES:
        known = {*" ".join(needs).split(), *allows.split(), "一审" if topic in _ROLES else "make"}
        if meanings <= known and all(signs & set(each.split()) for each in needs):
            return topic
    return None
