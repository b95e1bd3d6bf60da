"""Fictional encyclopaedia entries with span questions: the demo's stand-in for general reading data."""

from functools import cache
from random import Random

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.data.demo.facts import Facts

QUESTIONS = 3


def _article(name: str) -> Judgment:
    facts = Facts(Random(name))
    kind = facts.pick("书店", "茶馆", "剧团", "陶坊", "花圃")
    founder, keeper, place = facts.person(), facts.person(), facts.place()
    opened, rebuilt = facts.dates(2)
    cost, ticket = facts.amount(20000, 90000), facts.amount(20, 900)
    clauses = [
        (f"{kind}于{opened}开业。", f"{kind}何时开业？", opened),
        (f"创办人{founder}是本地人。", "创办人是谁？", founder),
        (f"它位于{place}。", f"{kind}位于哪里？", place),
        (f"修建花费{cost}。", "修建花费多少？", cost),
        (f"{rebuilt}，屋顶翻新。", "屋顶翻新是哪一天？", rebuilt),
        (f"现由店长{keeper}打理。", "店长是谁？", keeper),
        (f"年票售价{ticket}。", "年票售价是多少？", ticket),
    ]
    facts.rng.shuffle(clauses)
    text = "".join(clause for clause, _, _ in clauses)
    questions = (
        Question(f"{name}_{i}", question, (Answer(answer, text.index(clause) + clause.index(answer)),))
        for i, (clause, question, answer) in enumerate(facts.rng.sample(clauses, QUESTIONS), start=1)
    )
    return Judgment(name, text, tuple(questions))


@cache
def articles(split: str, count: int) -> tuple[Judgment, ...]:
    return tuple(_article(f"article-{split}-{number}") for number in range(count))
