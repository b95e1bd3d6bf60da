"""Fictional civil judgments with summaries, which reword a few of their sentences and copy their figures."""

from functools import cache
from pathlib import Path
from random import Random

from legal_nlp.data.demo.facts import Facts
from legal_nlp.data.parsing import write_json_lines
from legal_nlp.data.sfzy import Judgment
from legal_nlp.data.task import Split

SIZES: dict[Split, int] = {"train": 280, "validation": 20, "test": 30}
_CAUSES = (("民间借贷", "借款", "借条"), ("租赁合同", "租金", "租约"), ("劳动合同", "工资", "考勤表"))
_ASIDES = ("本案现已审理终结。", "双方均到庭参加诉讼。", "被告未作书面答辩。", "本院组织调解未果。")


def _judgment(name: str, cause: str, owed: str, proof: str) -> Judgment:
    facts = Facts(Random(f"sfzy-{name}"))
    plaintiff, defendant, amount, won = facts.person(), facts.person(), facts.amount(500, 9000), facts.coin(0.7)
    ruling = f"被告支付{owed}{amount}。" if won else "驳回原告的请求。"
    sentences = [
        f"原告{plaintiff}，住{facts.place()}。",
        f"原告{plaintiff}与被告{defendant}{cause}纠纷一案，本院于{facts.dates(1)[0]}受理。",
        *facts.rng.sample(_ASIDES, facts.rng.randint(1, 2)),
        f"本院认为，原告提交的{proof}{'真实有效' if won else '无法核实'}。",
        *facts.rng.sample(["当事人应当诚实守信。"], facts.rng.randint(0, 1)),
        f"判决如下：{ruling}",
        f"受理费{facts.amount(20, 200)}，由{'被告' if won else '原告'}负担。",
        "如不服本判决，可在十五日内上诉。",
    ]
    summary = f"原被告系{cause}纠纷。{proof}{'真实有效' if won else '无法核实'}。判决：{ruling}"
    return Judgment(name, "".join(sentences), summary)


@cache
def judgments(split: Split, count: int) -> tuple[Judgment, ...]:
    """Generate a split, the same on every machine. A smaller count gives the first judgments of a larger one."""
    return tuple(_judgment(f"{split}-{number}", *_CAUSES[number % len(_CAUSES)]) for number in range(count))


def export(folder: Path) -> list[Path]:
    paths = {split: folder / f"{split}.jsonl" for split in SIZES}
    for split, path in paths.items():
        write_json_lines(path, judgments(split, SIZES[split]))
    return list(paths.values())
