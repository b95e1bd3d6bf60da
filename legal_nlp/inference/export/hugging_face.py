"""Export a reader's encoder and its start and end head as a question-answering model of `transformers`."""

import copy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers
from msgspec import structs

from legal_nlp.data.cjrc import TASK, Judgment, Kind
from legal_nlp.errors import UserError
from legal_nlp.inference.export.readers import TOLERANCE, check_exportable
from legal_nlp.nn.encoder import FROZEN_LAYERS, GLOBAL_QUESTION, SEPARATOR_IDS
from legal_nlp.nn.modifications import uncompiled
from legal_nlp.nn.sources import quietly
from legal_nlp.papers.cjrc.best.distillation import FastReader
from legal_nlp.papers.cjrc.evidence import as_record
from legal_nlp.papers.cjrc.module import CjrcReader, SpanReader

MAX_F1_DROP = 1.0  # points of span F1 that the loss of the match embedding may cost
MAX_QUESTIONS = 1000  # that it is measured on
_USAGE = """# A reader from legal-nlp, for transformers

```python
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

tokenizer, model = AutoTokenizer.from_pretrained(FOLDER), AutoModelForQuestionAnswering.from_pretrained(FOLDER)
output = model(**tokenizer(question, passage, return_tensors="pt"))  # start_logits and end_logits
```

Take the answer from the passage's tokens alone, and cut it from the text by their offsets. The reader was trained on
inputs of up to {max_length} tokens, of which the question had up to {max_question_length}.
"""


def span_questions(judgments: Sequence[Judgment]) -> list[Judgment]:
    """Return the questions whose answer is a span, or a fixed sample of many, each with its judgment."""
    singles = [
        structs.replace(judgment, questions=(question,))
        for judgment in judgments
        for question in judgment.questions
        if question.answers and question.kind is Kind.SPAN
    ]
    return Random(0).sample(singles, min(len(singles), MAX_QUESTIONS))


def span_f1(reader: Any, judgments: Sequence[Judgment]) -> float:
    """Return the F1 of the reader's best spans. A type head has no say, since it is not exported."""
    outputs = reader.outputs(judgments)
    if isinstance(reader, CjrcReader):
        predictions = {name: spans[0][0] for name, spans in reader.ranked(judgments, outputs).items() if spans}
    else:
        predictions = reader.decode(judgments, outputs)
    return TASK.score(judgments, predictions).figure("f1")


class TransformersExporter:
    def __init__(self, reader: Any, labelled: Callable[[], Sequence[Judgment]] | None) -> None:
        supported = "the CJRC readers, such as cjrc and cjrc_best, and their baseline=span_only"
        check_exportable(reader, (FastReader, CjrcReader, SpanReader), "transformers", supported)
        self.reader, self.labelled = reader, labelled
        self.has_type_head = isinstance(reader, CjrcReader)

    @property
    def _heads(self) -> Any:
        return self.reader.heads if self.has_type_head else self.reader

    def _refusal(self, reason: str) -> UserError:
        name, encoder = type(self.reader).__name__, type(self.reader.encoder.transformer).__name__
        return UserError(f"{name} on {encoder} cannot be exported as transformers: {reason}.")

    def _convert(self) -> Any:
        """Return the `transformers` model with the reader's weights."""
        encoder, boundaries = self.reader.encoder, self._heads.boundaries
        encoder.merge_lora()
        modification = encoder.modification()
        if modification:
            raise self._refusal(f"its encoder was changed ({modification}). Give --format onnx")
        if type(boundaries) is not torch.nn.Linear:
            raise self._refusal("its start and end head is not one linear layer. Give --format onnx")
        config = copy.deepcopy(encoder.transformer.config)
        for key in vars(config).keys() & {FROZEN_LAYERS, SEPARATOR_IDS, GLOBAL_QUESTION}:
            delattr(config, key)
        config.num_labels = 2
        exported: Any = None
        if type(config) in transformers.MODEL_FOR_QUESTION_ANSWERING_MAPPING:
            exported = transformers.AutoModelForQuestionAnswering.from_config(config)
        if not hasattr(exported, "qa_outputs"):
            raise self._refusal("transformers has no model of that kind with a start and end head")
        exported.base_model.load_state_dict(exported.base_model.state_dict() | encoder.transformer.state_dict())
        exported.qa_outputs.load_state_dict({"weight": boundaries.weight, "bias": torch.zeros(2)})
        return exported.eval()

    def _check(self, exported: Any) -> None:
        """Compare the two on a pair as its tokenizer lays it out, with no token marked as shared."""
        encoder = self.reader.encoder
        batch = self.reader.collate(self.reader.prepare([as_record("1 2", ["1"])]))
        inputs, passage = encoder.tokenizer.pretrained("1", "1 2", return_tensors="pt"), batch.in_passage[0]
        if not torch.equal(inputs["input_ids"], batch.ids):
            raise self._refusal("it was trained on pairs that its tokenizer lays out in another way")
        if getattr(encoder.transformer.config, GLOBAL_QUESTION, False):
            inputs["global_attention_mask"] = encoder.question_mask(batch.ids, batch.segments).long()
        batch.shared.zero_()
        for ours, theirs in zip(self.reader(batch)[-2:], exported(**inputs)[:2], strict=True):
            if not torch.allclose(ours[0, passage].softmax(0), theirs[0, passage].softmax(0), atol=TOLERANCE):
                raise self._refusal("that format gives other outputs than the model")

    def _measure_match_embedding(self) -> str:
        """Return a sentence on what the loss of the match embedding costs, or refuse if that is too much."""
        judgments = span_questions(self.labelled() if self.labelled else [])
        if not judgments:
            raise self._refusal(
                "that format has no match embedding, and there are no span questions to measure the loss on. "
                "Give a labelled file with --data FILE, or give --format onnx"
            )
        with_match = span_f1(self.reader, judgments)
        self._heads.match.zero_()  # in the copy that was loaded for this export
        without = span_f1(self.reader, judgments)
        measured = f"On {len(judgments)} span questions, F1 is {with_match:.1f} with it and {without:.1f} without it"
        if with_match - without > MAX_F1_DROP:
            raise self._refusal(
                f"that format has no match embedding, which this reader depends on. {measured}. "
                "Give --format onnx, which keeps it, or train with model.match_embedding=false"
            )
        return f"The match embedding, which marks the tokens that question and passage share. {measured}."

    def _left_out(self) -> Iterator[str]:
        if self._heads.match is not None and self._heads.match.any():
            yield self._measure_match_embedding()
        if self.has_type_head:
            yield "The answer type head, so it cannot say yes or no, or refuse. Its logits at [CLS] mean nothing."
        else:
            yield "The meaning of a start outside the passage: [CLS] refuses, and the two separators say yes and no."
        yield "The choice of a long judgment's windows and of one answer among them, the confidence, and the evidence."
        if getattr(self.reader.encoder.transformer.config, GLOBAL_QUESTION, False):
            yield "The global attention. Pass a `global_attention_mask` that is 1 before the first separator."

    @torch.no_grad()
    def write(self, folder: Path) -> tuple[str, list[str]]:
        """Write the model, and return the instructions for using it and the list of what it leaves out."""
        with uncompiled(self.reader), quietly():
            exported = self._convert()
            self._check(exported)
            left_out = list(self._left_out())
            exported.save_pretrained(folder)
            self.reader.encoder.tokenizer.save(folder)
        return _USAGE.format_map(vars(self.reader.featurizer.for_training())), left_out
