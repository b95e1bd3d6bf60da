"""Answer a question about a judgment, as `legal-nlp ask` does: python example.py DOCUMENT.txt QUESTION"""

# Some of these serve the code that is copied in below.
import json
import math
import re  # noqa: F401
import sys
from collections import Counter
from collections.abc import Iterator, Mapping  # noqa: F401
from pathlib import Path
from typing import Any, NamedTuple  # noqa: F401

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from legal_nlp.papers.cjrc.best.cues import confidence_signs, cues
from legal_nlp.papers.cjrc.best.locating import likeliest, place_chances
from legal_nlp.text.sentences import whole_figures
from legal_nlp.text.windows import closest, slide

Span = tuple[int, int, float]  # its start and end in the text, and its probability


class Reader:
    def __init__(self, folder: Path) -> None:
        self.settings = json.loads((folder / "settings.json").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a document is text
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])
        self.locator = dict(np.load(folder / "locator.npz")) if self.settings["locator"] else None

    def run(self, question: NDArray[np.int64], passage: NDArray[np.int64], told: NDArray[Any]) -> tuple[Any, Any, Any]:
        """One window's log-probabilities: of each kind of answer, and of a start and an end at each passage token."""
        marks, same = self.settings["marks"], question[:, None] == passage[None]
        parts = [marks["before"], question, marks["between"], passage, marks["after"]]
        part = np.repeat(range(5), [len(each) for each in parts])
        shared = np.zeros_like(part)
        shared[part == 1], shared[part == 3] = same.any(axis=1), same.any(axis=0)
        given = {
            "input_ids": np.concatenate(parts),
            "token_type_ids": part >= 3,
            "attention_mask": np.ones_like(part),
            "shared": shared,
            "in_passage": part == 3,
        }
        given = {name: values.astype(np.int64) for name, values in given.items()} | {"cues": told}
        inputs = {each.name: given[each.name][None] for each in self.session.get_inputs()}
        kind, start, end = self.session.run(["kind", "start", "end"], inputs)
        return kind[0], start[0, part == 3], end[0, part == 3]

    def windows(self, text: str, question: str) -> Iterator[tuple[dict[str, float], list[Span], list[float]]]:
        """For each window that is read, the probability of each kind of answer, its best spans, and its signs."""
        settings = self.settings
        read, query = (self.tokenizer.encode(each, add_special_tokens=False) for each in (text, question))
        ids, offsets = np.array(read.ids, np.int64), read.offsets
        asked = np.array(query.ids[: settings["max_question_length"]], np.int64)
        room = settings["max_length"] - len(asked) - sum(map(len, settings["marks"].values()))
        windows = slide(len(ids), room, settings["stride"])
        most = settings["windows_per_question"] or len(windows)
        if self.locator and len(windows) > 1:
            chosen = likeliest(windows, place_chances(self.locator, ids, asked), most, settings["enough_share"])
        else:
            chosen = [(held, 1.0) for held in closest(windows, ids, asked, most)]
        highest = max(share for _, share in chosen)
        for held, share in chosen:
            place = range(offsets[held[0]][0], offsets[held[-1]][1]) if held else range(0)
            kind, start, end = self.run(asked, ids[held.start : held.stop], cues(question, text, place))
            # The odds that a window answers are cut by how much less the locator expects of it than of the best.
            odds = np.exp(kind) * np.where(np.array(settings["kinds"]) == "unanswerable", 1, share / highest)
            kinds = dict(zip(settings["kinds"], (odds / odds.sum()).tolist(), strict=True))
            extent = np.arange(len(held))[None] - np.arange(len(held))[:, None]
            first, last = np.nonzero((extent >= 0) & (extent < settings["max_answer_length"]))
            scores = start[first] + end[last]
            best = np.argsort(-scores, kind="stable")[: settings["n_best"]]
            places = [(offsets[held[first[i]]][0], offsets[held[last[i]]][1], math.exp(scores[i])) for i in best]
            spans = [(begins, ends, chance * kinds["span"]) for begins, ends, chance in places]
            yield kinds, spans, confidence_signs(question, text, place, share)

    def ask(self, text: str, question: str) -> dict[str, Any]:
        settings, windows = self.settings, list(self.windows(text, question))
        spans = sorted((span for _, own, _ in windows for span in own), key=lambda span: -span[2])
        kind, confidence, signs = "unanswerable", 1.0, windows[0][2]
        if spans := spans[: settings["candidates"]]:
            expected = expected_f1(text, spans)
            best = expected.index(max(expected)) if settings["by_expected_f1"] else 0
            # Most windows rightly refuse, so the kind comes from the one that refuses least.
            kinds, _, signs = min(windows, key=lambda window: window[0]["unanswerable"])
            worth = kinds | {"span": kinds["span"] * expected[best]}
            weights = worth if settings["by_expected_f1"] else kinds
            biases = {"no": settings["no_bias"], "unanswerable": settings["refusal_bias"]}
            kind = max(kinds, key=lambda kind: weights[kind] * math.exp(biases.get(kind, 0)))
            confidence = worth[kind]
        if settings["calibration"]:
            (slope, intercept, *more), chance = settings["calibration"][kind], min(max(confidence, 1e-4), 1 - 1e-4)
            intercept += float(np.dot(more, signs[: len(more)]))
            confidence = (1 + math.tanh((slope * math.log(chance / (1 - chance)) + intercept) / 2)) / 2
        place = whole_figures(text, range(*spans[best][:2])) if kind == "span" else None
        start, end = (None, None) if place is None else (place.start, place.stop)
        answer = {"span": text[start:end], "unanswerable": ""}.get(kind, kind)
        said = {"question": question, "kind": kind, "answer": answer, "start": start, "end": end}
        return said | {"confidence": min(confidence, 1.0)}


def expected_f1(text: str, spans: list[Span]) -> list[float]:
    """Each span's F1 over shared characters, if the right one is drawn from `spans` by their probabilities."""
    bags, weights = [Counter(text[start:end]) for start, end, _ in spans], [span[2] + 1e-30 for span in spans]
    f1 = [[2 * (bag & other).total() / (bag.total() + other.total()) for other in bags] for bag in bags]
    return np.average(f1, axis=1, weights=weights).tolist()


def main(arguments: list[str]) -> None:
    if len(arguments) != 2 or not arguments[1].strip():
        sys.exit(__doc__)
    document, mend = Path(arguments[0]), "`legal-nlp text FILE` prints any document as such."
    try:
        text = document.read_text(encoding="utf-8-sig") if document.suffix.lower() in (".txt", "") else ""
    except (OSError, UnicodeError) as error:
        sys.exit(f"{document} cannot be read as UTF-8 text: {error}. {mend}")
    if not text.strip():
        sys.exit(f"{document} is no .txt file with text in it. {mend}")
    answer = Reader(Path(__file__).parent).ask(text, arguments[1])
    sys.stdout.buffer.write(f"{json.dumps(answer, ensure_ascii=False)}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1:])
