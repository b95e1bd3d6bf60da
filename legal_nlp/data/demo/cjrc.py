"""Fictional criminal and civil judgments in CJRC's form, with questions of all four answer types."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.data.demo.facts import Facts
from legal_nlp.data.task import Split

SIZES: dict[Split, int] = {"train": 500, "validation": 60, "test": 100}
QUESTIONS = 6


class _Case(Facts):
    """A judgment as it is written, with the questions that each clause answers."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng)
        self.text = self.pick("经审理查明：", "本院认定：", "现查明：")
        self.questions: list[tuple[str, Answer]] = []
        self.proven = self.coin()  # for all of its yes-or-no questions, since a tiny model learns no more

    def say(self, clause: str, *questions: tuple[str, str], chance: float = 1.0) -> None:
        """Add a clause, or leave it out and so make its questions unanswerable.

        A question is its wordings, joined by `|`, and its answer.
        """
        included = self.coin(chance)
        for wordings, text in questions:
            answer = Answer(text if included else "")
            if answer.kind is cjrc.Kind.SPAN:
                answer = Answer(text, len(self.text) + clause.index(text))
            self.questions.append((self.pick(*wordings.split("|")) + "？", answer))
        if included:
            self.text += clause

    def either(self, question: str, yes: str, no: str) -> None:
        clause, answer = (yes, "YES") if self.proven else (no, "NO")
        # A shorter cue is lost in FGM's perturbation, and a tiny reader then never learns to say no.
        why = "经核对原件，内容真实完整，" if self.proven else "因缺乏凭据，说法互相矛盾，"
        self.say(clause if why in self.text else why + clause, (question, answer))


def _theft(case: _Case) -> None:
    thief, victim, place = case.person(), case.person(), case.place()
    stolen, caught = case.dates(2)
    goods = case.pick("一部手机", "一辆电动车", "一台笔记本电脑", "一条金项链", "两箱白酒", "一捆电缆")
    value, sold = case.amount(2000, 9000), case.amount(300, 1900)
    case.say(
        f"{stolen}，被告人{thief}在{place}{case.pick('趁无人之机', '趁夜', '')}盗走被害人{victim}的{goods}。",
        ("盗窃发生在什么时间|被告人何时实施盗窃", stolen),
        ("被告人是谁|谁实施了盗窃", thief),
        ("被害人是谁|被盗财物属于谁", victim),
        (f"{thief}在哪里盗窃|案发地点在哪里", place),
        (f"{thief}盗走了什么|被盗的是什么物品", goods),
    )
    case.say(f"经鉴定，被盗财物价值{value}。", (f"被盗财物价值多少|{thief}所盗财物价值多少", value), chance=0.7)
    case.say(f"{thief}销赃得款{sold}。", (f"{thief}销赃得款多少|{thief}销赃得了多少钱", sold), chance=0.5)
    case.say(f"{caught}，{thief}被民警抓获。", (f"{thief}何时被抓获|{thief}被抓获是哪一天", caught), chance=0.6)
    case.either("被告人是否退赔|损失是否已经退赔", "案发后损失已全部退赔。", "损失至今未予退赔。")
    case.either(f"{thief}是否如实供述|被告人是否认罪", "被告人如实供述并认罪。", "被告人拒不供述，不认罪。")


def _injury(case: _Case) -> None:
    attacker, victim, witness, place = case.person(), case.person(), case.person(), case.place()
    fight, surrender = case.dates(2)
    reason = case.pick("停车问题", "债务纠纷", "摊位争执", "邻里琐事")
    weapon, paid = case.pick("木棍", "酒瓶", "砖块", "铁锹"), case.amount(8000, 60000)
    case.say(
        f"{fight}，被告人{attacker}因{reason}在{place}与被害人{victim}争吵，持{weapon}将其打伤。",
        ("伤害发生在什么时间|双方何时争吵", fight),
        ("被告人是谁|谁打伤了人", attacker),
        ("被害人是谁|谁被打伤", victim),
        ("双方因何争吵|争吵的原因是什么", reason),
        (f"{attacker}持什么伤人|作案工具是什么", weapon),
    )
    case.say(f"证人{witness}当场报警。", (f"{attacker}伤人后谁报警|{attacker}伤人的证人是谁", witness), chance=0.5)
    case.say(
        f"{surrender}，{attacker}主动投案。", (f"{attacker}何时投案|{attacker}投案是哪一天", surrender), chance=0.6
    )
    case.say(f"被告人赔偿医疗费{paid}。", (f"{attacker}赔偿了多少医疗费|{attacker}赔偿多少钱", paid), chance=0.6)
    case.either("被告人是否取得谅解|被害人是否谅解", "被告人已取得谅解。", "被告人未能取得谅解。")


def _loan(case: _Case) -> None:
    lender, borrower, guarantor = case.person(), case.person(), case.person()
    lent, due = case.dates(2)
    principal, repaid = case.amount(20000, 90000), case.amount(1000, 9000)
    purpose = case.pick("资金周转", "购买货车", "装修房屋", "经营果园")
    case.say(
        f"{lent}，被告{borrower}因{purpose}向原告{lender}借款{principal}，",
        ("借款发生在什么时间|被告何时借款", lent),
        ("被告是谁|借款人是谁", borrower),
        ("原告是谁|出借人是谁", lender),
        (f"{borrower}借款多少|借款金额是多少", principal),
        (f"{borrower}因何借款|借款的用途是什么", purpose),
    )
    case.say(f"约定于{due}前还清，", (f"{borrower}约定何时还清|{borrower}还清的期限是哪一天", due), chance=0.6)
    case.say(f"担保人{guarantor}签字担保，", (f"{borrower}的担保人是谁|{borrower}借款由谁担保", guarantor), chance=0.5)
    case.either("被告是否出具借条|借款是否有借条", "被告已出具借条，", "被告未出具借条，")
    case.say(f"此后被告归还{repaid}，", (f"{borrower}归还了多少|{borrower}已归还多少钱", repaid), chance=0.6)
    case.say(case.pick("原告催要无果，诉至本院", "双方协商不成，遂成本诉"))


def _lease(case: _Case) -> None:
    landlord, tenant, place = case.person(), case.person(), case.place()
    signed, left = case.dates(2)
    rent, deposit = case.amount(800, 4000), case.amount(4100, 9000)
    case.say(
        f"{signed}，原告{landlord}将{place}的店面出租给被告{tenant}，",
        ("店面何时出租|租赁从什么时间开始", signed),
        ("原告是谁|出租人是谁", landlord),
        ("被告是谁|承租人是谁", tenant),
        ("店面在哪里|出租的店面位于何处", place),
    )
    case.either("双方是否签订书面合同|是否有书面合同", "双方已签订书面合同，", "双方未签订书面合同，")
    case.say(f"每月租金{rent}，", (f"{tenant}每月租金是多少|{tenant}的租金是多少", rent), chance=0.7)
    case.say(f"被告交纳押金{deposit}，", (f"{tenant}交纳押金多少|{tenant}的押金是多少", deposit), chance=0.5)
    case.say(f"{left}被告搬离，", (f"{tenant}何时搬离|{tenant}搬离是哪一天", left), chance=0.6)
    case.either("被告是否结清水电费|水电费是否结清", "水电费已全部结清，", "水电费至今未结清，")
    case.say("现原告起诉要求支付欠款")


_CAUSES: list[tuple[str, str, Callable[[_Case], None]]] = [
    ("criminal", "盗窃罪", _theft),
    ("civil", "民间借贷纠纷", _loan),
    ("criminal", "故意伤害罪", _injury),
    ("civil", "租赁合同纠纷", _lease),
]


def _judgment(name: str, number: int) -> Judgment:
    domain, cause, write = _CAUSES[number % len(_CAUSES)]
    case = _Case(Random(name))
    write(case)
    case.rng.shuffle(case.questions)
    chosen = case.rng.sample(sorted(case.questions, key=lambda pair: "是否" not in pair[0])[:QUESTIONS], QUESTIONS)
    questions = (Question(f"{name}_{i}", text, (answer,)) for i, (text, answer) in enumerate(chosen, start=1))
    return Judgment(name, case.text, tuple(questions), domain, cause)


@cache
def judgments(split: Split, count: int) -> tuple[Judgment, ...]:
    """Generate a split, the same on every machine. A smaller count gives the first judgments of a larger one."""
    return tuple(_judgment(f"{split}-{number}", number) for number in range(count))


def export(folder: Path) -> list[Path]:
    paths = {split: folder / f"{split}.json" for split in SIZES}
    for split, path in paths.items():
        cjrc.write(path, judgments(split, SIZES[split]))
    return list(paths.values())
