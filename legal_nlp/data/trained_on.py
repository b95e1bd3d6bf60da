"""Which texts a saved model was trained on, as a few hashes of each, so that a later test can leave them out."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from legal_nlp.errors import UserError
from legal_nlp.files import check_format, replacing
from legal_nlp.text.overlap import RUN, SHARE

FILE = "trained_on.npz"
FORMAT_VERSION = 1
KEPT = 16  # hashes of each text: its smallest, so that a copy has the same ones (a bottom-k sketch)
MAX_TEXTS = 200_000
LONG = 100  # n-grams. A shorter text, such as a question, repeats only a text of about its own length


def _hashes(text: str) -> np.ndarray:
    """Return the sorted hashes of the n-grams of Chinese characters, which `text.overlap` compares too."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), dtype="<u4").astype(np.uint64)
    codes = codes[(codes >= 0x3400) & (codes <= 0x9FFF) & (codes != ord("某"))]
    count = max(len(codes) - RUN + 1, 0)
    mixed = np.zeros(count, np.uint64)
    for offset in range(RUN):
        mixed = (mixed ^ (mixed >> np.uint64(29)) ^ codes[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
    return np.unique(mixed >> np.uint64(32)).astype(np.uint32)


@dataclass(frozen=True)
class TrainedOn:
    sketches: np.ndarray  # (texts, 1 + KEPT): a text's number of n-grams, then its hashes
    complete: bool  # False if the model, or one that it went on from, learnt from texts that are not among them

    @classmethod
    def of(cls, folder: Path) -> Self:
        """Read the record in a saved model's folder."""
        path = folder / FILE
        if not path.exists():
            return cls(np.zeros((0, 1 + KEPT), np.uint32), complete=False)
        try:
            with np.load(path, allow_pickle=False) as saved:
                check_format(path, int(saved["format_version"]), FORMAT_VERSION)
                return cls(saved["sketches"].reshape(-1, 1 + KEPT), bool(saved["complete"]))
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise UserError(f"{path} is damaged. Copy the model again, or delete that file.") from error

    def includes(self, texts: Iterable[str]) -> list[bool]:
        """Return whether each text shares about half of the shorter one's n-grams with a training text."""
        hashed = list(map(_hashes, texts))
        touched = np.isin(self.sketches[:, 1:], np.concatenate([_hashes(""), *hashed])).any(axis=1)
        rows, owners = self.sketches[touched].tolist(), defaultdict(list)
        for index, (_, *kept) in enumerate(rows):
            for value in set(kept):
                owners[value].append(index)

        def included(hashes: np.ndarray) -> bool:
            shared_counts = Counter(owner for value in hashes.tolist() for owner in owners.get(value, ()))
            for index, shared in shared_counts.items():
                size, last = rows[index][0], rows[index][-1]
                comparable = min(size, KEPT, max(int(hashes.searchsorted(last, "right")), 3))
                if shared >= SHARE * comparable and size >= min(LONG, len(hashes) / 2):
                    return True
            return False

        return list(map(included, hashed))


def _sketch(hashes: np.ndarray) -> np.ndarray:
    """Return a row of `TrainedOn.sketches`. A short text's last hash is repeated to fill it."""
    return np.append(len(hashes), hashes.take(range(KEPT), mode="clip"))


def record_training(folder: Path, texts: Iterable[str], earlier: Sequence[Path] = ()) -> None:
    """Record a saved model's training texts, with those of the `earlier` models whose weights it began with."""
    before = list(map(TrainedOn.of, earlier))
    hashed = filter(len, map(_hashes, (text for text in texts if len(text) >= RUN)))
    own = np.fromiter(map(_sketch, islice(hashed, MAX_TEXTS)), np.dtype((np.uint32, 1 + KEPT)))
    sketches = np.unique(np.concatenate([own, *(record.sketches for record in before)]), axis=0)
    complete = next(hashed, None) is None and all(record.complete for record in before)
    with replacing(folder / FILE) as scratch, scratch.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, sketches=sketches, complete=complete)
