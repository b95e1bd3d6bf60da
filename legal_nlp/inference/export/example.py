"""Answer a question about a judgment, as `legal-nlp ask` does: python example.py DOCUMENT.txt QUESTION"""

import json
import math
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from legal_nlp.data.cjrc import Kind
from legal_nlp.papers.cjrc.best.cues import confidence_features, cues
from legal_nlp.papers.cjrc.best.locating import block_probs, most_probable_windows
from legal_nlp.papers.cjrc.best.multi_span import enough_share, tagged_spans, with_several_spans
from legal_nlp.papers.cjrc.decoding import AnswerDecoder, DecodedAnswer, TextSpan, WindowOutput
from legal_nlp.text.sentences import merged_spans, whole_figures
from legal_nlp.text.windows import closest, slide

Ids = NDArray[np.int64]


class Decoder(AnswerDecoder):
    def merge(self, text: str, windows: Sequence[WindowOutput]) -> DecodedAnswer:
        return with_several_spans(super().merge(text, windows), text, windows)

    def confidence_features(self, question: str, text: str, answer: DecodedAnswer) -> list[float]:
        return confidence_features(question, text, answer.window, answer.prior)


def open_session(graph: Path, threads: int = 0) -> Any:
    """Load a graph on the CPU. With no `threads`, ONNX Runtime takes one for each core."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The fused sum and layer normalisation is several times slower than the two operators that it replaces.
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class Reader:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        self.settings = json.loads((folder / "settings.json").read_bytes())
        self.decoder = Decoder(**{field.name: self.settings[field.name] for field in fields(Decoder)})
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a document is text
        self.session = open_session(folder / self.settings["graph"], threads)
        self.locator = dict(np.load(folder / "locator.npz")) if self.settings["locator"] else None

    def select_windows(self, question: Ids, passage: Ids, question_text: str) -> list[tuple[range, float]]:
        """Return the token spans to read, each with its prior probability of holding the answer."""
        settings = self.settings
        room = settings["max_length"] - len(question) - sum(map(len, settings["marks"].values()))
        spans = slide(len(passage), room, settings["stride"])
        limit = settings["windows_per_question"] or len(spans)
        if self.locator and len(spans) > 1:
            probs = block_probs(self.locator, passage, question)
            enough = settings["enough_share"]
            if settings["multi_span"]:
                enough = enough_share(question_text, enough)
            return most_probable_windows(spans, probs, limit, enough)
        return [(span, 1.0) for span in closest(spans, passage, question, limit)]

    def run(self, question: Ids, passage: Ids, window_cues: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Return the graph's outputs for one window. Those that have a value for each token keep the passage's."""
        marks, same = self.settings["marks"], question[:, None] == passage[None]
        parts = [marks["before"], question, marks["between"], passage, marks["after"]]
        part = np.repeat(range(5), [len(ids) for ids in parts])
        shared = np.zeros_like(part)
        shared[part == 1], shared[part == 3] = same.any(axis=1), same.any(axis=0)
        inputs = {
            "input_ids": np.concatenate(parts),
            "token_type_ids": part >= 3,
            "attention_mask": np.ones_like(part),
            "shared": shared,
            "in_passage": part == 3,
        }
        inputs = {name: values.astype(np.int64) for name, values in inputs.items()} | {"cues": window_cues}
        batch = {node.name: inputs[node.name][None] for node in self.session.get_inputs()}
        names = [node.name for node in self.session.get_outputs()]
        outputs = {name: values[0] for name, values in zip(names, self.session.run(names, batch), strict=True)}
        if "tags" in outputs:
            probs = (1 + np.tanh(outputs["tags"] / 2)) / 2
            outputs |= {"several": probs[0], "tags": probs[part == 3]}
        return outputs | {"start": outputs["start"][part == 3], "end": outputs["end"][part == 3]}

    def best_spans(self, start: NDArray[Any], end: NDArray[Any], offsets: list[tuple[int, int]]) -> list[TextSpan]:
        extent = np.arange(len(offsets))[None] - np.arange(len(offsets))[:, None]
        first, last = np.nonzero((extent >= 0) & (extent < self.decoder.max_answer_length))
        scores = start[first] + end[last]
        best = np.argsort(-scores, kind="stable")[: self.decoder.n_best]
        return [TextSpan(offsets[first[i]][0], offsets[last[i]][1], math.exp(scores[i])) for i in best]

    def window_outputs(self, text: str, question: str) -> Iterator[WindowOutput]:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        passage, all_offsets = np.array(encoding.ids, np.int64), encoding.offsets
        question_ids = np.array(self.tokenizer.encode(question, add_special_tokens=False).ids, np.int64)
        question_ids = question_ids[: self.settings["max_question_length"]]
        for span, prior in self.select_windows(question_ids, passage, question):
            offsets = all_offsets[span.start : span.stop]
            char_span = (offsets[0][0], offsets[-1][1]) if offsets else (0, 0)
            window_cues = cues(question, text, range(*char_span))
            outputs = self.run(question_ids, passage[span.start : span.stop], window_cues)
            kinds = dict(zip(map(Kind, self.settings["kinds"]), np.exp(outputs["kind"]).tolist(), strict=True))
            spans = self.best_spans(outputs["start"], outputs["end"], offsets)
            window = WindowOutput("", span.start, kinds, spans, char_span, prior)
            if "tags" in outputs:
                tagged = tagged_spans(outputs["tags"].tolist(), offsets)
                window = window._replace(several=float(outputs["several"]), tagged=tagged)
            yield window

    def ask(self, text: str, question: str) -> dict[str, Any]:
        merged = self.decoder.merge(text, list(self.window_outputs(text, question)))
        decoded = self.decoder.calibrated(question, text, merged)
        widened = merged_spans(whole_figures(text, span) for span in decoded.spans)
        spans = [{"text": text[span.start : span.stop], "start": span.start, "end": span.stop} for span in widened]
        result: dict[str, Any] = {"question": question, "kind": decoded.kind.value}
        if spans:
            result |= {"answer": spans[0]["text"], "start": spans[0]["start"], "end": spans[0]["end"]}
        else:
            answer = "" if decoded.kind is Kind.UNANSWERABLE else decoded.kind.value
            result |= {"answer": answer, "start": None, "end": None}
        return result | {"confidence": min(decoded.confidence, 1.0), "spans": spans}


def main(arguments: list[str]) -> None:
    if len(arguments) != 2 or not arguments[1].strip():
        sys.exit("Answer a question about a judgment: python example.py DOCUMENT.txt QUESTION")
    document, advice = Path(arguments[0]), "`legal-nlp text FILE` prints any document as such."
    try:
        text = document.read_text(encoding="utf-8-sig") if document.suffix.lower() in (".txt", "") else ""
    except (OSError, UnicodeError) as error:
        sys.exit(f"{document} cannot be read as UTF-8 text: {error}. {advice}")
    if not text.strip():
        sys.exit(f"{document} is no .txt file with text in it. {advice}")
    answer = Reader(Path(__file__).parent).ask(text, arguments[1])
    sys.stdout.buffer.write(f"{json.dumps(answer, ensure_ascii=False)}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1:])
