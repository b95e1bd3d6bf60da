"""Score `extract` against the model-labelled sample: `python -m checks.field_accuracy --split dev|held-out`.

The development split lists its misses. The held-out split prints only totals, so that no rule can be fitted to it.
`checks/labels/README.md` says how the labels were made and what they mean.
"""

import argparse
import json
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

from checks.corpus import CorpusJudgment, documents, short_hash
from checks.labelled_sample import Split
from legal_nlp.judgments import extract

LABELS = Path(__file__).parent / "labels"
Record = dict[str, Any]  # the fields of one judgment, in the shape of `extract --json`


@dataclass
class Counts:
    correct: int = 0
    predicted: int = 0
    labelled: int = 0

    def add(self, predicted: Counter[object], labelled: Counter[object]) -> None:
        """Count one judgment's items. An item that is predicted twice is correct only once."""
        self.correct += (predicted & labelled).total()
        self.predicted += predicted.total()
        self.labelled += labelled.total()


def with_names(label: Record, text: str) -> Record:
    """Return the label with each pair of offsets replaced by the name that stands there in the text."""

    def named(entry: Record) -> Record:
        return entry | {"name": text[slice(*entry["name"])]}

    def with_parties(award: Record) -> Record:
        return award | {side: [text[start:end] for start, end in award[side]] for side in ("payers", "payees")}

    return label | {
        "judges": [named(judge) for judge in label["judges"]],
        "defendants": [named(defendant) for defendant in label["defendants"]],
        "awards": [with_parties(award) for award in label["awards"]],
    }


def labelled_judgments(folder: Path, split: Split) -> Iterator[tuple[CorpusJudgment, Record]]:
    """Yield each judgment of the split with its label, after checking that its text is the one that was labelled."""
    corpus = {(document.source, document.row): document for document in documents(folder)}
    for line in (LABELS / f"{split}.jsonl").read_bytes().splitlines():
        label = json.loads(line)
        document = corpus[label["source"], label["row"]]
        if short_hash(document.text) != label["hash"]:
            raise SystemExit(f"Row {document.row} of {document.source} in {folder} is not the text that was labelled.")
        yield document, with_names(label, document.text)


def _normalized(name: str) -> str:
    # Some sources have a ? for each space in a signature.
    return re.sub(r"[\s?]", "", unicodedata.normalize("NFKC", name))


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(map(_normalized, names)))


def scored_items(record: Record) -> dict[str, Counter[object]]:
    """Return the items that each metric compares. An item is correct only if all of its parts are."""
    sentences = [
        (_normalized(entry["name"]), *(entry[key] for key in ("penalty", "months", "days", "suspended_months", "fine")))
        for entry in record["defendants"]
        if entry["penalty"]
    ]
    awards = [
        (_names(award["payers"]), _names(award["payees"]), award["value"], award["kind"], award["joint"])
        for award in record["awards"]
    ]
    return {
        "outcomes": Counter([record["outcome"]] if record["outcome"] else []),
        "sentences": Counter(sentences),
        "judges": Counter((judge["role"], _normalized(judge["name"])) for judge in record["judges"]),
        "awards: payers, payees and value": Counter(award[:3] for award in awards),
        "awards: also kind and joint": Counter(awards),
    }


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count} of {total})" if total else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=get_args(Split), default="dev")
    split = parser.parse_args().split
    totals: dict[str, Counts] = defaultdict(Counts)
    for document, label in labelled_judgments(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments", split):
        predicted = scored_items(asdict(extract(document.text)))
        for metric, labelled in scored_items(label).items():
            totals[metric].add(predicted[metric], labelled)
            if split == "dev" and predicted[metric] != labelled:
                print(f"{document.source} {document.row}, {metric}")
                print(f"  wrong:  {list((predicted[metric] - labelled).elements())}")
                print(f"  missed: {list((labelled - predicted[metric]).elements())}")
    print("| field | precision | recall |\n|---|--:|--:|")
    for metric, counts in totals.items():
        print(f"| {metric} | {_share(counts.correct, counts.predicted)} | {_share(counts.correct, counts.labelled)} |")


if __name__ == "__main__":
    main()
