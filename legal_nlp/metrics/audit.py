"""What a score does not show about a system's output: which answers were missing or unusable, and what they cost."""

from collections.abc import Sequence

from msgspec import Struct

NAMED_IDS = 5

# The kinds of problem. Each is stored as it is written here, and is shown before a count.
MISSING = "questions with no prediction"
UNKNOWN = "ids that match no question"
IN_WORDS = "words such as 是 that are scored as spans, unless model.read_words=true"
CUT_OFF = "replies that were cut off"
EMPTY = "empty replies"
REFUSED = "refusals"
REJECTED = "requests that the server rejected"
NOT_IN_TEXT = "answers that are not in their text, which are scored as written"
SHORTENED = "texts that were shortened to fit"


class Audit(Struct, frozen=True, omit_defaults=True):
    """The audit of one scored split."""

    problems: dict[str, list[str]] = {}  # the ids, by kind of problem
    tokens: dict[str, int] = {}  # `prompt` and `completion`, as a server counted them

    def sentences(self) -> list[str]:
        return [describe_ids(problem, ids) for problem, ids in self.problems.items() if ids]


def describe_ids(problem: str, ids: Sequence[str], count: int | None = None) -> str:
    """Return a sentence that counts the ids which have a problem, and names the first few. `count` may exceed `ids`."""
    count, named = len(ids) if count is None else count, ids[:NAMED_IDS]
    return f"{problem[0].upper()}{problem[1:]}: {count:,} ({', '.join(named)}{', …' if count > len(named) else ''})."
