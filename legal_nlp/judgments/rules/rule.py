"""A rule of the grammar: a named regular expression with the examples that define it."""

import re
from collections.abc import Iterable, Sequence

AT_START = ""  # the `lead` of a rule that must match at the very start


class Rule:
    """A named pattern, with fictional texts that it must match and texts that it must not.

    Args:
        name: What `extract --explain` prints, in the form `module.rule`.
        pattern: A regular expression over normalised text. Each of its top-level alternatives needs an example.
        examples: Texts that the rule matches. «Guillemets» may mark exactly what it matches.
        counterexamples: Texts that look alike, and that the rule must not match.
        lead: If given, the rule is anchored, and this pattern must match all that comes before `pattern`.

    Attributes:
        find: Return the rule's first match in `(text[, start[, end]])`, or None.
        finditer: Iterate over the matches of an unanchored rule.
        sub: Replace the matches of an unanchored rule.
    """

    def __init__(
        self, name: str, pattern: str, examples: Sequence[str], counterexamples: Sequence[str], lead: str | None = None
    ) -> None:
        self.name, self.pattern, self.lead = name, pattern, lead
        self.examples, self.counterexamples = examples, counterexamples
        regex = re.compile(f"(?:{lead})(?:{pattern})" if lead else pattern)
        self.find = regex.search if lead is None else regex.match
        self.finditer, self.sub = regex.finditer, regex.sub

    def __repr__(self) -> str:
        return f"Rule({self.name!r})"


class RuleSet:
    """Rules that are tried in order.

    A lead is slow to match, and a pattern is quick to search for. So a rule is tried only on a text that has its
    pattern somewhere, and one search for all the patterns dismisses most texts at once.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)
        self._prefilters = [re.compile(rule.pattern).search for rule in self.rules]
        self._any_pattern = re.compile("|".join(rule.pattern for rule in self.rules)).search

    def find(self, text: str) -> tuple[Rule, re.Match[str]] | None:
        """Return the first rule that matches the text, with its match."""
        if not (first := self._any_pattern(text)):
            return None
        for rule, prefilter in zip(self.rules, self._prefilters, strict=True):
            if prefilter(text, first.start()) and (match := rule.find(text)):
                return rule, match
        return None


def within(characters: int) -> str:
    """Return the `lead` of a rule that must begin within the first so many characters."""
    return f".{{0,{characters - 1}}}?"
