"""Fictional web questions in DuReader's form. Each has three untidy pages, and one of them answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from legal_nlp.data.demo.facts import Facts
from legal_nlp.data.dureader import Document, Question
from legal_nlp.data.parsing import write_json_lines
from legal_nlp.data.task import Split

SIZES: dict[Split, int] = {"train": 480, "validation": 60, "test": 120}
_ASIDES = ("仅供参考。", "希望能帮到你。", "我也想知道。", "转载请注明出处。", "楼上说得对。", "欢迎留言。")
_LITTER = ("详见 https://example.com/faq?id=7 ", '<img src="1.png" />', "&nbsp;", "\x05\ufffd")


@dataclass(frozen=True)
class _Topic:
    kind: str
    question: str
    answer: Callable[[Facts], str]


def _steps(first: tuple[str, ...], then: tuple[str, ...]) -> Callable[[Facts], str]:
    return lambda facts: f"先{facts.pick(*first)}，再{facts.pick(*then)}。"


_OPINIONS = {"周末开门。": "Yes", "周末照常营业。": "Yes", "周末不开门。": "No", "周末要看天气。": "Depends"}
_TOPICS = (
    _Topic("DESCRIPTION", "怎么办会员", _steps(("填写申请表", "出示证件"), ("领取会员卡", "交会员费"))),
    _Topic("DESCRIPTION", "如何退货", _steps(("找出小票", "联系客服"), ("寄回货物", "到柜台退货"))),
    _Topic("ENTITY", "的店长是谁", lambda facts: f"店长是{facts.person()}。"),
    _Topic("ENTITY", "在哪里", lambda facts: f"它在{facts.place()}。"),
    _Topic("YES_NO", "周末开门吗", lambda facts: facts.pick(*_OPINIONS)),
)


def _page(facts: Facts, shop: str, answer: str, zhidao: bool) -> Document:
    parts = [answer, *facts.rng.sample(_ASIDES, facts.rng.randint(1, 2)), facts.pick(*_LITTER)]
    facts.rng.shuffle(parts)
    if zhidao:
        return Document(f"{shop}_问答", ["".join(f"<p>{part}</p>" for part in parts)])
    return Document(f"{shop} - 生活指南", parts)


def _question(name: str, topic: _Topic, zhidao: bool) -> Question:
    facts = Facts(Random(f"dureader-{name}"))
    shop = facts.pick("云溪", "松岚", "白鹭", "青禾", "望川") + facts.pick("书店", "茶馆", "陶坊", "花圃")
    topics = [topic, *facts.rng.sample([other for other in _TOPICS if other is not topic], 2)]
    answers = [other.answer(facts) for other in topics]
    pages = [_page(facts, shop, answer, zhidao) for answer in facts.rng.sample(answers, len(answers))]
    references = [answers[0], "据说" + answers[0]]  # the second stands on no page
    opinions = [_OPINIONS[answers[0]]] * 2 if topic.kind == "YES_NO" else []
    source = "zhidao" if zhidao else "search"
    return Question(name, shop + topic.question, topic.kind, references, pages, opinions, source)


@cache
def questions(split: Split, count: int) -> tuple[Question, ...]:
    """Generate a split, the same on every machine. A smaller count gives the first questions of a larger one."""
    return tuple(_question(f"{split}-{i}", _TOPICS[i % len(_TOPICS)], zhidao=i % 2 == 1) for i in range(count))


def export(folder: Path) -> list[Path]:
    paths = {split: folder / f"{split}.json" for split in SIZES}
    for split, path in paths.items():
        write_json_lines(path, questions(split, SIZES[split]))
    return list(paths.values())
