"""Pin what `extract` reads in the real judgments: `python -m checks.pins [--write]`.

pins.txt has a short hash of each judgment's fields, so a change to a rule shows every document that it affects. Read
those documents, and if the new values are the right ones, store their hashes with --write.
"""

import argparse
import os
import sys
from pathlib import Path

import msgspec

from checks.corpus import documents, short_hash
from legal_nlp.judgments import extract

PINS = Path(__file__).with_name("pins.txt")
HASH_LENGTH = 6
HASHES_PER_LINE = 16


def current_hashes(folder: Path) -> dict[str, str]:
    """Return the hash of each judgment's fields, by its source and row, in the order of the corpus."""
    return {
        f"{document.source}:{document.row}": short_hash(msgspec.json.encode(extract(document.text)).decode())[
            :HASH_LENGTH
        ]
        for document in documents(folder)
    }


def changed_documents(hashes: dict[str, str]) -> list[str]:
    """Return the names of the judgments whose hashes are not the pinned ones."""
    pinned = PINS.read_text(encoding="ascii").split()
    return [name for (name, current), pin in zip(hashes.items(), pinned, strict=True) if current != pin]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="pin the current output")
    write = parser.parse_args().write
    hashes = current_hashes(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments")
    if write:
        values = list(hashes.values())
        lines = (values[start : start + HASHES_PER_LINE] for start in range(0, len(values), HASHES_PER_LINE))
        PINS.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="ascii")
        return 0
    changed = changed_documents(hashes)
    print(*changed, f"{len(changed)} of {len(hashes)} judgments are read differently", sep="\n")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
