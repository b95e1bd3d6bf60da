"""Fictional cases in CAIL2020's form, whose questions take two clauses to answer.

Each case has two people, and one clause ties each to a thing. Other clauses tell of the things and name nobody,
while a question names only the person.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from legal_nlp.data import cail2020
from legal_nlp.data.cail2020 import Question
from legal_nlp.data.demo.facts import Facts
from legal_nlp.data.task import Split

SIZES: dict[Split, int] = {"train": 1600, "validation": 150, "test": 200}


@dataclass(frozen=True)
class _Trait:
    question: str
    clause: str
    value: Callable[[Facts], str] | None = None  # for a span question
    denial: str = ""  # for a yes or no question


@dataclass(frozen=True)
class _Cause:
    things: tuple[str, ...]
    tie: str
    traits: tuple[_Trait, ...]
    asides: tuple[str, ...]


def _amount(facts: Facts) -> str:
    return facts.amount(500, 9000)


_CAUSES = (
    _Cause(
        ("手机", "电缆", "项链", "白酒", "相机", "轮胎"),
        "被告人{person}盗走{thing}",
        (
            _Trait("{person}所盗的物品价值多少？", "{thing}价值{value}", _amount),
            _Trait("{person}所盗的物品属于谁？", "{thing}属于失主{value}", Facts.person),
            _Trait("{person}所盗的物品是否追回？", "{thing}已经追回", denial="{thing}未能追回"),
        ),
        ("失主随后报警", "二人到案后如实供述", "上述事实有监控录像证实"),
    ),
    _Cause(
        ("仓库", "店面", "果园", "鱼塘", "厂房", "车位"),
        "被告{person}承租{thing}",
        (
            _Trait("{person}所租的场地租金多少？", "{thing}的租金为{value}", _amount),
            _Trait("{person}所租的场地位于何处？", "{thing}位于{value}", Facts.place),
            _Trait("{person}所租的场地是否腾退？", "{thing}已经腾退", denial="{thing}尚未腾退"),
        ),
        ("各方均签订了书面合同", "原告多次催要无果", "双方协商不成"),
    ),
    _Cause(
        ("货车", "摩托", "客车", "铲车", "轿车", "吊车"),
        "当时{person}驾驶{thing}",
        (
            _Trait("{person}所开的车辆修理费多少？", "{thing}的修理费为{value}", _amount),
            _Trait("{person}所开的车辆归谁所有？", "{thing}归车主{value}所有", Facts.person),
            _Trait("{person}所开的车辆是否投保？", "{thing}已经投保", denial="{thing}没有投保"),
        ),
        ("两车发生碰撞", "交警到场勘查", "事故中无人受伤"),
    ),
)


def _question(name: str, cause: _Cause) -> Question:
    facts = Facts(Random(f"cail2020-{name}"))
    people, things = [facts.person(), facts.person()], facts.rng.sample(cause.things, 2)
    ties = [cause.tie.format(person=person, thing=thing) for person, thing in zip(people, things, strict=True)]
    stated: dict[tuple[_Trait, int], tuple[str, str]] = {}  # a clause, and the answer that it gives
    for trait in facts.rng.sample(cause.traits, 3 if facts.coin(0.55) else 2):
        for side, affirmed in enumerate(facts.rng.sample([True, False], 2)):
            yes_or_no = "yes" if affirmed else "no"
            value = trait.value(facts) if trait.value else yes_or_no
            clause = trait.clause if trait.value or affirmed else trait.denial
            stated[trait, side] = clause.format(thing=things[side], value=value), value
    rest = [*(clause for clause, _ in stated.values()), *facts.rng.sample(cause.asides, facts.rng.randint(0, 2))]
    clauses = ["经审理查明", facts.dates(1)[0], *ties, *facts.rng.sample(rest, len(rest))]
    sentences = [clause + ("。" if clause is clauses[-1] else facts.pick("，", "，", "。")) for clause in clauses]
    trait, side = facts.rng.choice(cause.traits), facts.rng.randrange(2)
    clause, answer = stated.get((trait, side), ("", "unknown"))
    support = [(sentences[0], clauses.index(part)) for part in (ties[side], clause)] if clause else []
    return Question(name, [(sentences[0], sentences)], trait.question.format(person=people[side]), answer, support)


@cache
def questions(split: Split, count: int) -> tuple[Question, ...]:
    """Generate a split, the same on every machine. A smaller count gives the first questions of a larger one."""
    return tuple(_question(f"{split}-{number}", _CAUSES[number % len(_CAUSES)]) for number in range(count))


def export(folder: Path) -> list[Path]:
    paths = {split: folder / f"{split}.json" for split in SIZES}
    for split, path in paths.items():
        cail2020.write(path, questions(split, SIZES[split]))
    return list(paths.values())
