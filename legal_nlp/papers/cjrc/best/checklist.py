"""A list of the questions that users put to every judgment, with patterns that label them for training.

The patterns only make examples, and never answer a user. They teach wordings that share few words with the judgment,
as 是否获得被害人原谅 does with 取得谅解. `checks.question_lists` measures the reader on topics that are not here.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random
from typing import NamedTuple

from legal_nlp.data.cjrc import Judgment
from legal_nlp.papers.cjrc.best.generated import GeneratedAnswer, GeneratedQuestion, is_criminal, polarity
from legal_nlp.papers.cjrc.evidence import recall, terms_of
from legal_nlp.text.questions import CLAUSE

CANDIDATES = 4  # judgments among which the nearest miss is chosen
MAX_CLAUSE = 80  # characters
DENIED_SHARE = 0.3  # of the answers on a topic with a denial, whose clause is replaced by that


class ChecklistItem(NamedTuple):
    questions: str  # wordings, with | between them
    stated: str  # a pattern for the words that state it. If it has a group, that is the answer's span
    mentioned: str  # a judgment that does not match this says nothing of it
    denials: str = ""  # clauses that deny it, with | between them


_NUMBER = r"[\d一二两三四五六七八九十百千万零][\d.,，一二两三四五六七八九十百千万零]*"
_SUM = rf"((?:人民币)?{_NUMBER}元)"
_DATE = r"(\d{4}年\d{1,2}月\d{1,2}日)"

CRIMINAL = (
    ChecklistItem("被告人是否是累犯|是否构成累犯|被告人系累犯吗|有无累犯情节", "累犯", "累犯", "不构成累犯|不属于累犯"),
    ChecklistItem(
        "是否适用缓刑|被告人是否被宣告缓刑|是否判了缓刑|被告人有没有被判缓刑",
        "缓刑",
        "缓刑|缓期",
        "不宜适用缓刑|不符合缓刑条件",
    ),
    ChecklistItem("被告人是否被判处罚金|是否并处罚金|有没有判罚金|是否适用罚金刑", "处罚金", "罚金"),
    ChecklistItem(
        "被告人是否自首|是否具有自首情节|是否构成自首|被告人是否主动投案",
        "自首|投案",
        "自首|投案|主动到|自[动行]到",
        "不构成自首|不能认定为自首",
    ),
    ChecklistItem(
        "是否取得被害人谅解|被害人是否谅解被告人|是否获得被害人原谅|有无谅解情节",
        "谅解",
        "谅解|原谅|和解",
        "未取得被害人谅解|被害人不予谅解",
    ),
    ChecklistItem(
        "被告人是否如实供述|是否具有坦白情节|被告人是否如实交代罪行",
        "如实供述|坦白",
        "如实|坦白|供认|交[代待]|认罪",
        "拒不如实供述|未能如实供述罪行",
    ),
    ChecklistItem("被告人是否被判处有期徒刑|是否判处有期徒刑", "判处有期徒刑", "徒刑"),
    ChecklistItem("是否从轻处罚|法院是否对被告人从轻处罚|有无从轻情节", "从轻处罚", "从轻|从宽", "不予从轻处罚"),
    ChecklistItem("是否减轻处罚|被告人是否获得减轻处罚", "减轻处罚", "减轻", "不足以减轻处罚"),
    ChecklistItem("是否从重处罚|被告人是否有从重情节", "从重处罚", "从重"),
    ChecklistItem(
        "被告人是否是主犯|是否认定为主犯|被告人是否起主要作用", "主犯", "主犯|主要作用|首要", "不宜认定为主犯"
    ),
    ChecklistItem(
        "是否属于共同犯罪|本案是否为共同犯罪|是否结伙作案", "共同犯罪|伙同", "共同|伙|同案|[主从]犯|等人|[二三两]人"
    ),
    ChecklistItem(
        "被告人是否赔偿了被害人|是否赔偿损失|有没有进行赔偿",
        "赔偿了?被害人|赔偿.{0,8}损失",
        "赔|补偿|退|和解",
        "至今未赔偿被害人损失",
    ),
    ChecklistItem("被告人是否被刑事拘留|是否被刑拘|是否采取了拘留措施", "刑事拘留", "拘留|刑拘"),
    ChecklistItem("被告人是否被抓获|是否系抓获归案|被告人是被抓到的吗", "抓获", "[抓查捕]获|抓|扭送"),
    ChecklistItem("被告人是否持刀|是否使用了刀具|作案时有没有用刀", "[持用拿].{0,4}(?:刀|匕首)", "刀|匕首"),
    ChecklistItem("是否造成人员死亡|被害人是否死亡|是否致人死亡|有没有人死亡", "死亡", "死|亡|尸|杀", "未造成人员死亡"),
    ChecklistItem("是否造成重伤|被害人是否构成重伤|是否致人重伤", "重伤", "重伤"),
    ChecklistItem(
        "被告人是否逃逸|是否有逃逸情节|被告人是否逃离现场", "逃逸|逃离", "逃|离开|驶离", "不属于逃逸|并未逃离现场"
    ),
    ChecklistItem("被告人是否是初犯|是否系初次犯罪", "初犯", "初犯|初次|偶犯|前科"),
    ChecklistItem("是否进行了鉴定|本案是否经过鉴定|有没有做鉴定", "经.{0,16}鉴定", "鉴定|检[验测]|认[定证]|评估"),
    ChecklistItem(
        "赃物是否已发还|财物是否返还被害人|赃物有没有还给失主", "[发返]还", "还|退|追回|领", "赃物未能追回发还"
    ),
    ChecklistItem("是否属于数额巨大|犯罪数额是否巨大", "数额巨大", "巨大"),
    ChecklistItem("是否有人报警|被害人是否报案|有没有报警", "报[警案]", "报[警案]|110|举报|[接获]报"),
    ChecklistItem("被告人是否无证驾驶|是否存在无证驾驶情形", "无证驾驶", "无证|驾驶[证资]"),
    ChecklistItem("是否免予刑事处罚|被告人是否被免除处罚", "免[予于除]刑事处罚", "免[予于除]"),
    ChecklistItem("是否追缴违法所得|违法所得是否被追缴", "追缴", "追缴|没收|上缴|退缴"),
    ChecklistItem("被告人是否构成盗窃罪|是否犯盗窃罪|本案是盗窃案吗", "盗窃罪", "[盗窃偷]"),
    ChecklistItem("被告人是否构成诈骗罪|是否犯诈骗罪", "(?:构成|犯)诈骗罪", "骗"),
    ChecklistItem("被告人是否构成故意伤害罪|是否犯故意伤害罪", "故意伤害罪", "伤害|[轻重]伤"),
    ChecklistItem("被告人是否构成交通肇事罪|是否犯交通肇事罪", "交通肇事罪", "肇事|事故"),
    ChecklistItem("被告人是否负事故全部责任|被告人是否全责", "全部责任", "全部?责"),
    ChecklistItem("被告人是否被监视居住|是否采取监视居住措施", "监视居住", "监视"),
    ChecklistItem("罚金是多少|判处罚金多少元|被告人被罚了多少罚金|罚金数额是多少", f"处罚金{_SUM}", "罚金"),
    ChecklistItem(
        "有期徒刑的刑期是多久|被判处有期徒刑多长时间", "有期徒刑([一二三四五六七八九十年零个]+[年月])", "徒刑"
    ),
    ChecklistItem("被告人何时被刑事拘留|刑事拘留的日期是哪天", f"{_DATE}[^年。，]{{0,24}}刑事拘留", "拘留|刑拘"),
    ChecklistItem("被告人何时被抓获|抓获的时间是什么时候", f"{_DATE}[^年。]{{0,30}}抓获", "抓|查获|[归到]案"),
    ChecklistItem("被盗财物价值多少|赃物的价值是多少", f"价值(?:共计|为)?{_SUM}", "价|值|盗|窃"),
    ChecklistItem("赔偿了被害人多少钱|赔偿金额是多少", f"赔偿[^，。元\\d]{{0,20}}?{_SUM}", "赔|补偿|退|支付"),
)
CIVIL = (
    ChecklistItem(
        "是否出具了借条|被告有没有写借条|是否有借据", "借[条据]", "[借欠收][条据]|借款(?:凭证|合同|协议)", "未出具借条"
    ),
    ChecklistItem(
        "是否约定了利息|双方有没有约定利率", "约定.{0,8}(?:利[息率]|月息)", "[利息]", "未约定利息|双方对利息没有约定"
    ),
    ChecklistItem(
        "是否有担保人|是否有人提供担保|是否存在保证人", "提供.{0,6}(?:担保|保证)|[担保][保证]人", "担保|保证"
    ),
    ChecklistItem("是否办理了抵押|是否设有抵押|有没有抵押物", "抵押", "押", "未办理抵押"),
    ChecklistItem("是否承担连带责任|有没有人负连带责任", "连带.{0,4}责任", "连带", "不承担连带责任"),
    ChecklistItem("是否涉及违约金|是否有违约金", "违约金", "违约|滞纳金|罚息"),
    ChecklistItem("法院是否驳回了诉讼请求|是否有请求被驳回", "驳回", "驳回|不予?支持"),
    ChecklistItem("合同是否有效|法院是否认定合同有效", "合法有效|有效合同", "效", "该合同无效|应认定为无效合同"),
    ChecklistItem("原告是否催要过欠款|是否进行过催收|原告有没有催款", "催[要收讨告]", "催|[索讨追]要|要求"),
    ChecklistItem("车辆是否投保|是否购买了保险|有没有上保险", "投保", "[保险]", "该车未投保"),
    ChecklistItem("原告是否住院|是否住院治疗|有没有住过院", "住院", "[住入出医]院", "未住院治疗"),
    ChecklistItem("是否构成伤残|原告是否被评定为伤残", "级伤残", "残", "不构成伤残"),
    ChecklistItem("是否留有遗嘱|被继承人有没有立遗嘱", "立.{0,4}遗嘱", "遗[嘱赠书言]"),
    ChecklistItem(
        "是否缴纳了社会保险|单位有没有交社保",
        "[缴交]纳.{0,6}(?:社会保险|社保|养老保险)",
        "保险|社保",
        "未缴纳社会保险费",
    ),
    ChecklistItem("是否被认定为工伤|是否属于工伤", "[为系属]工伤", "工伤|因工|工亡", "不予认定工伤"),
    ChecklistItem("是否支持精神损害抚慰金|是否赔偿精神损失", "精神(?:损害)?抚慰金", "精神", "精神损害抚慰金不予支持"),
    ChecklistItem("是否公开开庭审理|本案是否公开审理", "公开开庭", "开庭|公开", "不公开开庭进行了审理"),
    ChecklistItem("是否签订了租赁合同|双方有没有签租房协议", "签订.{0,10}租[赁房]", "租"),
    ChecklistItem("是否发生了交通事故|本案是否涉及车祸", "发生.{0,4}交通事故|相撞", "事故|撞|车祸"),
    ChecklistItem("是否申请了财产保全|财产是否被查封", "财产保全|查封", "保全|查封|冻结|扣押"),
    ChecklistItem(
        "被告是否构成违约|是否存在违约行为", "(?:构成|属|系)违约", "违约|违反|未[按依能]|逾期|[拖尚]欠", "不构成违约"
    ),
    ChecklistItem("借款金额是多少|被告借了多少钱|借款本金是多少", f"借款(?:本金)?{_SUM}", "[借贷]"),
    ChecklistItem("约定的利率是多少|借款利率是多少", r"[月年]利率为?([\d.]+[%％‰])", "[利息]"),
    ChecklistItem("案件受理费是多少|诉讼费是多少", f"受理费{_SUM}", "受理费|诉讼费"),
    ChecklistItem("原告住院多少天|住院天数是多少", r"住院(?:治疗)?(\d+天)", "[住入出]院"),
    ChecklistItem("伤残等级是几级|构成几级伤残", "([一二三四五六七八九十]级)伤残", "残"),
    ChecklistItem("违约金是多少|违约金的数额是多少", f"违约金{_SUM}", "违约|滞纳金"),
    ChecklistItem("月工资是多少|每月工资多少元", f"月(?:平均)?工资(?:标准)?为?{_SUM}", "工资|薪|报酬|收入"),
    ChecklistItem("租金是多少|约定的租金为多少", f"租金为?{_SUM}", "租"),
)


def stated_answer(topic: ChecklistItem, text: str) -> GeneratedAnswer | None:
    """Return the answer that the text states, or None if it states none plainly, or several that differ."""
    answers: dict[str, GeneratedAnswer] = {}
    pattern = re.compile(topic.stated)
    for match in pattern.finditer(text):
        near = CLAUSE.finditer(text, max(match.start() - MAX_CLAUSE, 0), match.end() + MAX_CLAUSE)
        clause = next(clause for clause in near if clause.end() >= match.end())
        answer = polarity(clause[0], max(match.start() - clause.start(), 0))
        if answer is None or len(clause[0]) > MAX_CLAUSE:
            continue
        if not pattern.groups:
            answers.setdefault(answer, GeneratedAnswer(answer, evidence=clause.span()))
        elif answer == "YES":
            answers.setdefault(match[1], GeneratedAnswer(match[1], match.start(1), evidence=match.span(1)))
    return next(iter(answers.values())) if len(answers) == 1 else None


def _stated(topic: ChecklistItem, text: str, question: str, answer: GeneratedAnswer, rng: Random) -> GeneratedQuestion:
    """Ask the question of a text that answers it. Some clauses that alone affirm the topic are replaced by a denial."""
    before, after = text[: answer.evidence[0]], text[answer.evidence[1] :]
    if topic.denials and not re.search(topic.stated, before + after) and rng.random() < DENIED_SHARE:
        denial = rng.choice(topic.denials.split("|"))
        text, answer = before + denial + after, GeneratedAnswer("NO", evidence=(len(before), len(before + denial)))
    return GeneratedQuestion(text, question, answer)


def _topic_questions(topic: ChecklistItem, texts: Sequence[str], rng: Random) -> Iterator[list[GeneratedQuestion]]:
    """Yield pairs: a wording asked of a text that states the answer, and of a similar one that never mentions it."""
    silent = [text for text in texts if not re.search(topic.mentioned, text)]
    wordings = cycle(f"{wording}？" for wording in topic.questions.split("|"))
    for text in rng.sample(texts, len(texts)) if silent else ():
        if answer := stated_answer(topic, text):
            question = next(wordings)
            terms = terms_of(question)
            nearest = max(rng.choices(silent, k=CANDIDATES), key=lambda other: recall(terms, other))
            yield [_stated(topic, text, question, answer, rng), GeneratedQuestion(nearest, question)]


def checklist_questions(judgments: Sequence[Judgment], rng: Random) -> Iterator[GeneratedQuestion]:
    """Yield a pair of questions on each topic in turn, until the judgments give no more."""
    criminal = [judgment.text for judgment in judgments if is_criminal(judgment)]
    civil = [judgment.text for judgment in judgments if not is_criminal(judgment)]
    topics = [_topic_questions(topic, criminal, rng) for topic in CRIMINAL]
    topics += [_topic_questions(topic, civil, rng) for topic in CIVIL]
    rng.shuffle(topics)
    while questions := [question for pairs in topics for question in next(pairs, [])]:
        yield from questions
