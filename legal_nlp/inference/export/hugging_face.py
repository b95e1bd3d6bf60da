"""A reader's encoder and its two pointers, as a question-answering model of `transformers`."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers

from legal_nlp.errors import UserError
from legal_nlp.inference.export.readers import TOLERANCE, exportable, write_readme
from legal_nlp.nn.encoder import FROZEN_LAYERS, GLOBAL_QUESTION, SEPARATOR_IDS
from legal_nlp.nn.sources import quietly
from legal_nlp.papers.cjrc.asking import posed
from legal_nlp.papers.cjrc.baselines.span_reader import SpanNetwork
from legal_nlp.papers.cjrc.network import ReaderNetwork
from legal_nlp.papers.predictor import Predictor

_README = """# A reader from legal-nlp, for transformers

```python
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

tokenizer, model = AutoTokenizer.from_pretrained(FOLDER), AutoModelForQuestionAnswering.from_pretrained(FOLDER)
output = model(**tokenizer(question, passage, return_tensors="pt"))  # start_logits and end_logits
```

Take the answer from the passage's tokens alone, and cut it from the text by their offsets. The reader was trained on
inputs of up to {max_length} tokens, of which the question had up to {max_question_length}.
"""


class Writer:
    def __init__(self, model: Predictor, name: str) -> None:
        takes = "the CJRC reader (experiment=cjrc or cjrc_best) and its baseline=span_only"
        classes: list[type[Any]] = [ReaderNetwork, SpanNetwork]
        self.reader: Any = exportable(model, name, classes, "transformers", takes)
        self.name, self.typed = name, isinstance(model, ReaderNetwork)
        self.heads, self.encoder = self.reader.heads if self.typed else self.reader, self.reader.encoder

    def _refusal(self, why: str) -> UserError:
        encoder = type(self.encoder.transformer).__name__
        return UserError(f"{self.name} on {encoder} cannot be exported as transformers: {why}.")

    @torch.no_grad()
    def _check(self, stock: Any) -> None:
        """On a pair as its tokenizer makes it, against the reader with no token marked as shared."""
        batch = self.reader.collate(self.reader.prepare([posed("1 2", ["1"])]))
        given, passage = self.encoder.tokenizer.pretrained("1", "1 2", return_tensors="pt"), batch.in_passage[0]
        if not torch.equal(given["input_ids"], batch.ids):
            raise self._refusal("it was trained on pairs that its tokenizer lays out in another way")
        if getattr(self.encoder.transformer.config, GLOBAL_QUESTION, False):
            given["global_attention_mask"] = self.encoder.question_mask(batch.ids, batch.segments).long()
        batch.shared.zero_()
        for ours, theirs in zip(self.reader(batch)[-2:], stock.eval()(**given)[:2], strict=True):
            if not torch.allclose(ours[0, passage].softmax(0), theirs[0, passage].softmax(0), atol=TOLERANCE):
                raise self._refusal("that form gives other outputs than the model")

    def _left_out(self) -> Iterator[str]:
        if self.heads.match is not None:
            yield (
                "The match embedding, which marks the tokens that question and passage share. This reader was trained "
                "with it, so its spans here differ from those of legal-nlp, and may be much worse. "
                "Export it as ONNX, or train it with model.match_embedding=false."
            )
        if self.typed:
            yield "The answer type head, so it cannot say yes or no, or refuse. Its logits at [CLS] mean nothing."
        else:
            yield "The meaning of a start outside the passage: [CLS] refuses, and the two separators say yes and no."
        yield "The choice of a long judgment's windows and of one answer among them, the confidence, and the evidence."
        if getattr(self.encoder.transformer.config, GLOBAL_QUESTION, False):
            yield "The global attention. Pass a `global_attention_mask` that is 1 before the first separator."

    @quietly()
    def write(self, folder: Path) -> list[str]:
        config = copy.deepcopy(self.encoder.transformer.config)
        for key in vars(config).keys() & {FROZEN_LAYERS, SEPARATOR_IDS, GLOBAL_QUESTION}:
            delattr(config, key)
        config.num_labels = 2
        known = type(config) in transformers.MODEL_FOR_QUESTION_ANSWERING_MAPPING
        stock: Any = known and transformers.AutoModelForQuestionAnswering.from_config(config)
        if not hasattr(stock, "qa_outputs"):
            raise self._refusal("it has no such reader with two pointers")
        stock.base_model.load_state_dict(stock.base_model.state_dict() | self.encoder.transformer.state_dict())
        stock.qa_outputs.load_state_dict({"weight": self.heads.boundaries.weight, "bias": torch.zeros(2)})
        self._check(stock)
        stock.save_pretrained(folder)
        self.encoder.tokenizer.save(folder)
        write_readme(folder, _README.format_map(vars(self.reader.windowing)), left_out := list(self._left_out()))
        return left_out
