"""What a score does not show about a system's output: which answers were missing or unusable, and what they cost."""

from collections.abc import Sequence

from msgspec import Struct

NAMED_IDS = 5

# The kinds of problem. Each is stored as it is written here, and is read after a count.
MISSING = "questions have no prediction"
UNKNOWN = "ids match no question"
IN_WORDS = "answers are words such as 是 or 否, which are scored as spans without model.read_words=true"
CUT_OFF = "replies were cut off"
EMPTY = "replies were empty"
REFUSED = "replies were refusals"
REJECTED = "requests were rejected by the server"
NOT_IN_TEXT = "answers are not in their text, and are scored as they were written"
SHORTENED = "texts were shortened to fit"


class Audit(Struct, frozen=True, omit_defaults=True):
    """The audit of one scored split."""

    problems: dict[str, list[str]] = {}  # the ids, by kind of problem
    tokens: dict[str, int] = {}  # `prompt` and `completion`, as a server counted them

    def sentences(self) -> list[str]:
        return [describe_ids(problem, ids) for problem, ids in self.problems.items() if ids]


def describe_ids(problem: str, ids: Sequence[str], count: int | None = None) -> str:
    """Return a sentence that counts the ids which have a problem, and names the first few. `count` may exceed `ids`."""
    count, named = len(ids) if count is None else count, ids[:NAMED_IDS]
    return f"{count:,} {problem}: {', '.join(named)}{', …' if count > len(named) else '.'}"
