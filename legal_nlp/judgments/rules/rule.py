"""A rule of the grammar: a named regular expression with the examples that define it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from legal_nlp.text.patterns import compile_for_search

AT_START = ""  # the `lead` of a rule that must match at the very start


class Rule:
    """A named pattern, with fictional texts that it must match and texts that it must not.

    Args:
        name: What `extract --explain` prints, in the form `module.rule`.
        pattern: A regular expression over normalised text. Each of its top-level alternatives needs an example.
        examples: Texts that the rule matches. «Guillemets» may mark exactly what it matches.
        counterexamples: Texts that look alike, and that the rule must not match.
        lead: If given, the rule is anchored, and this pattern must match all that comes before `pattern`.
    """

    def __init__(
        self, name: str, pattern: str, examples: Sequence[str], counterexamples: Sequence[str], lead: str | None = None
    ) -> None:
        self.name, self.pattern, self.lead = name, pattern, lead
        self.examples, self.counterexamples = examples, counterexamples

    @cached_property
    def unanchored(self) -> re.Pattern[str]:
        """The pattern without its lead. It is compiled when it is first used, since one document needs few rules."""
        return compile_for_search(self.pattern)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return self.unanchored if self.lead is None else re.compile(f"(?:{self.lead})(?:{self.pattern})")

    @cached_property
    def find(self) -> Callable[..., re.Match[str] | None]:
        """Return the rule's first match in `(text[, start[, end]])`, or None."""
        return self._regex.search if self.lead is None else self._regex.match

    @cached_property
    def finditer(self) -> Callable[..., Iterator[re.Match[str]]]:
        """Iterate over the matches of an unanchored rule."""
        return self._regex.finditer

    @cached_property
    def sub(self) -> Callable[..., str]:
        """Replace the matches of an unanchored rule."""
        return self._regex.sub

    def __repr__(self) -> str:
        return f"Rule({self.name!r})"


class RuleSet:
    """Rules that are tried in order.

    A lead is slow to match, and a pattern is quick to search for. So a rule is tried only on a text that has its
    pattern somewhere, and one search for all the patterns dismisses most texts at once.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)

    @cached_property
    def any_pattern(self) -> re.Pattern[str]:
        return compile_for_search("|".join(rule.pattern for rule in self.rules))

    def find(self, text: str, start: int = 0) -> tuple[Rule, re.Match[str]] | None:
        """Return the first rule that matches the text, with its match. No pattern may occur before `start`."""
        if not (first := self.any_pattern.search(text, start)):
            return None
        for rule in self.rules:
            if rule.unanchored.search(text, first.start()) and (match := rule.find(text)):
                return rule, match
        return None


def within(characters: int) -> str:
    """Return the `lead` of a rule that must begin within the first so many characters."""
    return f".{{0,{characters - 1}}}?"
