"""Regular expressions that are quick to search for.

`re` skips to a pattern's first character only if each alternative starts with a literal. Any other pattern is tried
whole at every position. A lookahead for the characters that it can start with makes that search three times as fast.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from re import _parser  # type: ignore[attr-defined]  # there is no public way to read a pattern's structure
from typing import Any, NamedTuple

_CATEGORIES = {"CATEGORY_DIGIT": r"\d", "CATEGORY_SPACE": r"\s"}
_ZERO_WIDTH = ("AT", "ASSERT", "ASSERT_NOT")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")


class _Start(NamedTuple):
    """How a part of a pattern can start."""

    members: set[str]  # of a character class
    may_be_empty: bool


def _class_member(operator: str, argument: Any) -> str:
    if operator == "LITERAL":
        return re.escape(chr(argument))
    if operator == "RANGE":
        return "-".join(re.escape(chr(code)) for code in argument)
    if operator == "CATEGORY" and str(argument) in _CATEGORIES:
        return _CATEGORIES[str(argument)]
    raise NotImplementedError(operator)


def _start_of_item(operator: str, argument: Any) -> _Start:
    if operator in _ZERO_WIDTH:
        return _Start(set(), may_be_empty=True)
    if operator == "IN":
        return _Start({_class_member(str(kind), value) for kind, value in argument}, may_be_empty=False)
    if operator == "BRANCH":
        starts = list(map(_start_of, argument[1]))
        return _Start(set().union(*(start.members for start in starts)), any(start.may_be_empty for start in starts))
    if operator == "SUBPATTERN" and argument[1:3] == (0, 0):  # a group that sets no flags
        return _start_of(argument[3])
    if operator in _REPEATS:
        least, _, repeated = argument
        start = _start_of(repeated)
        return _Start(start.members, start.may_be_empty or least == 0)
    return _Start({_class_member(operator, argument)}, may_be_empty=False)


def _start_of(sequence: Iterable[tuple[Any, Any]]) -> _Start:
    members: set[str] = set()
    for operator, argument in sequence:
        start = _start_of_item(str(operator), argument)
        members |= start.members
        if not start.may_be_empty:
            return _Start(members, may_be_empty=False)
    return _Start(members, may_be_empty=True)


def first_characters(pattern: str) -> str | None:
    """Return a character class that every match starts with, or None if the pattern may start with almost anything."""
    parsed = _parser.parse(pattern)
    try:
        start = _start_of(parsed)
    except NotImplementedError:
        return None
    if start.may_be_empty or parsed.state.flags != re.UNICODE:
        return None
    return f"[{''.join(sorted(start.members))}]"


def _skips_by_itself(pattern: str) -> bool:
    """Return whether the pattern has no syntax but for `|`, or else starts with a literal and has no `|`."""
    return bool(re.fullmatch(r"[\w|]+|\w\w[^|]*", pattern))


def compile_for_search(pattern: str) -> re.Pattern[str]:
    """Compile a pattern so that it has the matches and the groups that `re.compile` gives it, and finds them sooner."""
    first = None if _skips_by_itself(pattern) else first_characters(pattern)
    return re.compile(f"(?={first})(?:{pattern})" if first else pattern)


def translator(table: Mapping[int, int]) -> Callable[[str], str]:
    """Return a function that does `text.translate(table)`. That looks up each character of a text that is not ASCII."""
    changed = re.compile(f"[{re.escape(''.join(map(chr, table)))}]")
    return partial(changed.sub, lambda match: match[0].translate(table))
