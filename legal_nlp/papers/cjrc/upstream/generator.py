"""Section 1.2: the question generator's inputs, `[CLS] passage [SEP] question [SEP]`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from legal_nlp.data.cjrc import Judgment
from legal_nlp.errors import UserError
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Featurizer, Ids, pad, padding_mask

SPECIAL_TOKENS = 3


@dataclass(frozen=True, slots=True)
class Prompt:
    judgment: Judgment
    source: Ids  # [CLS] passage [SEP]
    target: Ids  # question [SEP]; empty in prediction

    def __len__(self) -> int:
        return len(self.source) + len(self.target)


@dataclass
class PromptBatch(Batch):
    prompts: Sequence[Prompt]
    ids: Tensor  # (batch, length)
    segments: Tensor  # (batch, length): 1 for the question
    mask: Tensor  # (batch, length): false at padding


class PromptFeaturizer(Featurizer):
    """Gives the generator each judgment's opening, as far as there is room beside the longest question."""

    def __init__(self, tokenizer: Tokenizer, max_length: int, max_question_length: int) -> None:
        self.tokenizer, self.max_question_length = tokenizer, max_question_length
        self.passage_room = max_length - max_question_length - SPECIAL_TOKENS
        if self.passage_room < 1:
            raise UserError(f"The generator's max_length={max_length} leaves no room for a passage. Raise it.")

    def prepare(self, records: Sequence[Judgment]) -> list[Prompt]:
        cls, sep = self.tokenizer.cls_id, self.tokenizer.sep_id
        return [
            Prompt(judgment, np.array([cls, *tokens.ids[: self.passage_room], sep]), tokens.ids[:0])
            for judgment, tokens in zip(records, self.tokenizer([judgment.text for judgment in records]), strict=True)
        ]

    def with_targets(self, prompt: Prompt, questions: Sequence[str]) -> list[Prompt]:
        """Return a training example for each of the questions."""
        return [
            replace(prompt, target=np.append(tokens.ids[: self.max_question_length], self.tokenizer.sep_id))
            for tokens in self.tokenizer(questions)
        ]

    def collate(self, examples: Sequence[Prompt]) -> PromptBatch:
        lengths = [len(prompt) for prompt in examples]
        return PromptBatch(
            lengths=lengths,
            prompts=examples,
            ids=pad([np.concatenate([p.source, p.target]) for p in examples], self.tokenizer.pad_id),
            segments=pad([np.repeat([0, 1], [len(p.source), len(p.target)]) for p in examples]),
            mask=padding_mask(lengths),
        )
