"""Finding texts that repeat another set's, also after re-punctuation, anonymisation or trimming."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

RUN = 12  # characters
SHARE = 0.5


def folded(question: str) -> str:
    """Return the text's letters and digits, in one case and width."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", question).casefold()))


def bigrams(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(len(text) - 1)}


def _runs(text: str) -> set[str]:
    # Digits and Latin letters go too: anonymisation writes 张x1 in one copy and 张某2 in another.
    plain = unicodedata.normalize("NFKC", text).casefold()
    letters = "".join(c for c in plain if c.isalpha() and not c.isascii() and c != "某") or plain
    return {letters[i : i + RUN] for i in range(max(len(letters) - RUN, 0) + 1)}


def repeats(texts: Iterable[str], held_out: Iterable[str]) -> list[bool]:
    """Return, for each text, whether it and one held-out text share half of the shorter one's 12-character runs."""
    owners: defaultdict[str, list[int]] = defaultdict(list)
    sizes = []
    for index, runs in enumerate(map(_runs, held_out)):
        sizes.append(len(runs))
        for run in runs:
            owners[run].append(index)

    def repeated(runs: set[str]) -> bool:
        shared = Counter(owner for run in runs for owner in owners.get(run, ()))
        return any(count >= SHARE * min(len(runs), sizes[owner]) for owner, count in shared.items())

    return [repeated(_runs(text)) for text in texts]
