"""Every rule of the grammar against its own examples."""

import importlib
import pkgutil
import re
from collections import Counter

import pytest

import legal_nlp.judgments
from legal_nlp.judgments.rules.rule import Rule, RuleSet
from legal_nlp.judgments.rules.triggers import TRIGGERS


def rules_in(value):
    if isinstance(value, Rule):
        yield value
    elif isinstance(value, RuleSet):
        yield from value.rules
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from rules_in(item)


MODULES = pkgutil.walk_packages(legal_nlp.judgments.__path__, "legal_nlp.judgments.")
RULES = list({rule: None for module in MODULES for rule in rules_in(vars(importlib.import_module(module.name)))})


def alternatives(pattern):
    """Split a pattern at each | that stands outside all brackets."""
    depth, cuts = 0, [-1]
    for token in re.finditer(r"\\.|\[(?:\\.|[^\]\\])*\]|[()|]", pattern):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == "|" and not depth:
            cuts.append(token.start())
    return [pattern[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(pattern)], strict=True)]


def matches(rule, example):
    match = rule.find(example.replace("«", "").replace("»", ""))
    return bool(match) and ("«" not in example or match.span() == (example.index("«"), example.index("»") - 1))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_has_examples_that_need_each_of_its_alternatives(rule):
    assert rule.examples
    assert rule.counterexamples
    assert [example for example in rule.examples if not matches(rule, example)] == []
    assert [example for example in rule.counterexamples if rule.find(example)] == []
    parts = alternatives(rule.pattern)
    for index, part in enumerate(parts):
        without = Rule(rule.name, "|".join(parts[:index] + parts[index + 1 :]) or "(?!)", [], [], rule.lead)
        assert not all(matches(without, example) for example in rule.examples), f"no example needs {part}"


def test_each_rule_finds_what_its_plain_pattern_does():
    text = "\n".join(text for rule in RULES for text in (*rule.examples, *rule.counterexamples))
    for rule in RULES:
        own, plain = rule.unanchored.finditer(text), re.finditer(rule.pattern, text)
        assert [match.regs for match in own] == [match.regs for match in plain], rule.name


def test_no_two_rules_have_one_name():
    assert [name for name, count in Counter(rule.name for rule in RULES).items() if count > 1] == []


def test_the_prefilter_of_a_set_of_rules_changes_no_result():
    texts = [text for rule in RULES for text in (*rule.examples, *rule.counterexamples)]
    for rules in TRIGGERS.values():
        for text in texts:
            found = rules.find(text)
            assert (found[0] if found else None) is next((rule for rule in rules.rules if rule.find(text)), None)
