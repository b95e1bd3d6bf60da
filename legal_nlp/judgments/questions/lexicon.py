"""The words of questions about a judgment's fields, by what they mean."""

import re
import unicodedata
from collections.abc import Mapping

_WORDS = {
    "": (  # these add nothing to what is asked
        "能 能否 可以 可否 我 我们 你 您 一下 下 出 来 谢谢 把 将 本 该 此 本案 该案 此案 这 那 个 份 起 这件 次 篇 "
        "桩 场 案 案子 案件 案例 官司 判决书 裁定书 调解书 裁判文书 法律文书 文书 文件 文档 文中 的 得 之 是 为 系 了 "
        "呢 啊 呀 吧 嘛 吗 来着 到底 究竟 最终 最后 具体 完整 准确 正式 全部 全体 所有 各 分别 都 一共 总共 有 包括 "
        "中 里 里面 当中 上 上面 由 在 于 以 就 经 所 或 或者 和 及 与 作为 算 进行 样 些 一 种 方 一方 那么 抬头 "
        "开头 首部 标题 下面 后面 应 应该 项 条 边 这次 此次 本案件 该案件 此案件 判决里 判决中 裁定里 裁定中 这回 "
        "归到 归入 成 家 那串 栏 位 又 直接 只 只要 就行 即可 即 简单 简要 一句话 大白话 通俗 咱 咱们 你好 您好 着 哈 "
        "哦 嘞 啦 这里 这边 当前 这一 他们 真正 对应 正文 顶部 顶上 最上面 开篇 底下 最下面 某某 落 "
        "字段 逐项 逐条 一串 用大白话 用一句话 原样 原封不动 一字不差 照 按原文 全文 大致 大概 大体 主要 核心 "
        "总体 整体 "
        "下来 出来 到头来 到最后 打到最后 末了 后来 依法 明确 简述下 一遍 一下子 给出 几条 几项 那段 那部分 这段 "
        "段 呗 啥的 "
        "整个 这场 这起 这桩 这个 本次 审理后 经审理 经过审理 审完 打完 打下来 针对 对于 对此 就此 方面 人家 他 "
        "她 究竟是 现在 实体 事 事儿 这事 这事儿"
    ),
    "act": (  # nor do these in 请帮我找被告是谁, but they do in 被告找了谁
        "请 问 请问 麻烦 劳驾 烦请 帮 帮忙 给 告诉 告知 想 想要 需要 知道 了解 列 列举 罗列 说 讲 说明 指出 提供 提取 "
        "摘录 抄 复述 概括 总结 简述 归纳 查 查询 查找 找 看 确认 核对 回答 看下 查下 说下 问下 讲下 列下 要 贴 发我 "
        "复制 拷 念 读 报 输入 输出 返回 抽取 摘要 整理 标出 拜托 请教 打听 弄 搞 清楚 明白 摘 打 对 向 从 跟 关于"
    ),
    "write": "写 写明 填 要填 该填 填写 载明 记载 记录 显示 列明 注明 标 印 涉及 签署 署",
    "purpose": (  # why the user asks
        "引用 引 归档 存档 建档 登记 录入 录 系统 台账 表 表格 填表 检索 搜 去 裁判文书网 文书网 前面 太长 不想看 "
        "没时间 看不懂"
    ),
    "make": "作 做 制作 出具 出自 来自 下达 下发 发 负责 属 属于",
    "where": "哪里 哪儿",
    "what": (
        "什么 啥 何 哪 哪个 哪些 哪几项 哪一 哪家 哪一家 哪所 哪间 哪级 何种 哪种 什么样 何样 哪几条 啥样 些什么 些啥"
    ),
    "many": "多少 几",
    "who": (
        "谁 何人 人 哪位 哪一位 哪几位 哪几个 哪几方 哪一方 哪方 哪边 哪一边 主体 哪家单位 哪个单位 哪家公司 哪个公司"
    ),
    "name": "姓名 名字 名称 名 全称 全名 名单 叫",
    "when": "何时 时候 时间 日期 日子 哪天 哪一天 几号 年 月 日 天 年份 年月日 何年 何月 何日 哪年 哪月 哪日 几月",
    "how": "如何 怎么 怎样 怎么样 咋 咋样",
    "court": (
        "法院 人民法院 法庭 院 本院 审判机关 裁判机关 审理机关 审判机构 制作机关 作出机关 裁判机构 审理单位 审判单位 "
        "判决机关"
    ),
    "judge": "法官 合议庭 法官大人",
    "decide": "判 判决 裁判 裁定 裁决 宣判 判处 判定 下判 裁 处理 处置 决定 判令 判下来 拍板 定夺 断 裁断 解决 判法",
    "hear": "审 审理 审判 受理 办 办理 承办 经办",
    "sign": "落款 签发 成文 盖 章 盖章 公章 末尾 结尾 文末 尾部 审结 结案",
    "result": (
        "结果 结论 结局 主文 判项 如下 收场 了结 什么说法 啥说法 下场 收尾 处理意见 裁判意见 判决意见 定论 "
        "裁判事项 方式结案 结案方式"
    ),
    "content": "内容 情况 事项 部分 原文 要点 表述",
    "number": "案号 字号 文号 编号 号 案卷号 卷号 编 几号判决 几号判决书 几号裁定 几号案",
    "cause": "案由",
    "dispute": "纠纷",
    "kind": "类 类型 类别 性质 种类",
    "charge": "罪 罪名 何罪",
    "convict": "犯 触犯 构成 定 认定 定性 确定",
    "sue": "起诉 告 告状 状告 诉 诉讼 提告 告上法庭 告上了法庭 告上了法院 告上法院 告到 诉至",
    "accuse": "指控 公诉 被控 涉嫌",
    "appeal": "上诉 上的诉 上了诉 往上告 打到二审 打到上级法院",
    "bring": "提 提起 提出 发起 启动",
    "object": "不服",
    "after": "完 后 之后 原判",
    "passive": "被 挨",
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
    "当事人": "当事人 双方 各方 原被告 诉讼参与方 诉讼当事人 诉讼双方 诉讼各方 诉讼主体",
}
# The further words of questions about what was decided. They take precedence over those above.
_DECISION_WORDS = {
    "": (
        "实际 一共 总共 最终 这人 那人 此人 该人 还是 跟 官司 打官司 场 给予 予以 到 适用 同时 另外 还 并 附加 "
        "担任 参加 参与"
    ),
    "whether": "是否 是不是 有没有 有无 没有 没 不 否 么 与否",
    "someone": "某人",
    "particle": "对 给 要 需要",
    "被告": "罪犯 犯人 被告方",
    "原告": "原告方 告状的 起诉的",
    "decide": "判刑 处以 处 获刑 获 领刑 宣告 并处 判罚 科处 被判",
    "term": "刑期 量刑 刑罚 刑 徒刑 有期徒刑 主刑 坐牢 坐 牢 蹲 服刑 监狱 刑事处罚 处罚 惩罚 宣告刑 在里面待 决定执行",
    "how_long": "几年 多少年 多久 多长 多长时间 几个月 多少个月 多少天 几天 多少时间 长短 期限 多重",
    "suspension": "缓刑 判缓 缓刑期 考验期 考验期限 缓刑考验期 缓刑考验期限 缓期执行 缓",
    "fine": "罚金 罚金刑 处罚金 判处罚金 被判处罚金 并处罚金 附加刑罚金 罚 罚款 罚钱",
    "money": "钱 元 金额 数额 块 块钱 数目",
    "pay": "交 缴 缴纳 交纳 掏",
    "receive": "得到 获得 拿到 受到 争取到 获判",
    "wholly": "全部 完全 全都 全额 全",
    "win": "胜诉 赢 打赢 获胜 胜 告赢 成功 胜出 赢家 胜诉方 有利",
    "lose": "败诉 输 打输 告输 败 失败 输家 败诉方 负 不利",
    "uphold": "支持 获支持 站在",
    "dismiss": "驳回",
    "claim": "诉讼请求 请求 诉请 诉求 主张",
    "affirm": "维持",
    "alter": "改判",
    "remand": "发回 发回重审",
    "below": "原判 原判决",
    "judge": "审判人员 审判组织 合议庭成员 合议庭组成人员",
    "member": "成员 人员 组成 构成",
    "presiding": "主审 主审法官 承办法官",
    "审判长": "审判长",
    "审判员": "审判员",
    "陪审员": "陪审员 人民陪审员",
}


def _by_word(words_by_meaning: Mapping[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in words_by_meaning.items() for word in words.split()}


MEANINGS = _by_word(_WORDS)
DECISION_MEANINGS = MEANINGS | _by_word(_DECISION_WORDS)


class Lexicon:
    """Splits a question into known words, the longest first."""

    def __init__(self, meaning_of: Mapping[str, str]) -> None:
        self._meaning_of = meaning_of
        self._word = re.compile("|".join([*sorted(meaning_of, key=len, reverse=True), "."]))

    def meanings(self, words: str) -> set[str]:
        """Return the meanings of the words, without those of a request that surrounds the question."""
        meanings = [self._meaning_of.get(word, "unknown") for word in self._word.findall(words)]
        core = [index for index, meaning in enumerate(meanings) if meaning not in ("", "act", "write")]
        return set(meanings[core[0] : core[-1] + 1]) - {""} if core else set()


FIELD_LEXICON = Lexicon(MEANINGS)
_WAIVES_THE_REST = re.compile(
    ".{0,12}(?:不用|不必|不想|不要|无需|懒得|别)[看说讲管写提列].{0,6}|.{0,8}(?:太长|看不懂)了?"
)


def _is_aside(clause: str) -> bool:
    """Return whether a clause asks nothing, as 我要引用这份判决 and 别的不用看 do."""
    if _WAIVES_THE_REST.fullmatch(clause):
        return True
    return "的" not in clause and FIELD_LEXICON.meanings(clause) - {"decide", "act", "write"} == {"purpose"}


def question_words(question: str) -> str:
    """Return the question without its punctuation, and without any clause that only says why it is asked."""
    clauses = (re.sub(r"[\W_]", "", clause) for clause in re.split("[,;。]", unicodedata.normalize("NFKC", question)))
    return "".join(clause for clause in clauses if not _is_aside(clause))
