"""What BERT_Att and its baselines share: the input, its embeddings (section 1.1), and the pointers."""

import logging
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, NonNegative
from legal_nlp.data.dureader import Question
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import MASKED_LOGIT, best_spans
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers.batching import Ids, pad
from legal_nlp.papers.bert_att.decoding import Found, WebReader
from legal_nlp.papers.bert_att.features import Example, PassageBatch, collate
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.bert_att.passages import Passage, Selection
from legal_nlp.papers.network import Network
from legal_nlp.text.windows import Tokens

log = logging.getLogger(__name__)


class PointerReader(WebReader, Network):
    """Points at a span in one of a question's passages. All their tokens share one softmax."""

    def __init__(
        self,
        encoder: Encoder,
        passage_length: Count = 448,
        paragraphs: Count | None = 1,
        max_question_length: Count = 60,
        max_answer_length: Count = 200,
        rank_prior: NonNegative = 0.0,
        freeze_encoder: bool = False,
        cache_frozen_layers: bool = False,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.room = encoder.max_length - max_question_length - 2 - len(encoder.tokenizer.separator_ids)
        if passage_length > self.room:
            raise UserError(
                f"model.passage_length={passage_length} and model.max_question_length={max_question_length} "
                f"do not fit in the encoder's {encoder.max_length} tokens. Lower one."
            )
        self.selection, self.max_question_length = Selection(passage_length, paragraphs), max_question_length
        self.max_answer_length, self.rank_prior = max_answer_length, rank_prior
        self.opinions = OpinionClassifier()
        self.states = EncoderStates(encoder, freeze_encoder, cache_frozen_layers)

    @abstractmethod
    def forward(self, batch: PassageBatch) -> Tensor:
        """(passages, T, 2): the logits of the start and of the end."""

    def example(self, name: str, question: str, passages: Sequence[Passage]) -> Example:
        """Passages with no token are left out."""
        asked, *read = self.encoder.tokenizer([question, *(passage.text for passage in passages)])
        ids = asked.ids[: self.max_question_length] if len(asked) else np.array([self.encoder.tokenizer.sep_id])
        # Only in a script that BERT spells out, such as Hangul, can a passage have more tokens than characters.
        tokens = [Tokens(t.ids[: self.room], t.starts[: self.room], t.ends[: self.room]) for t in read if len(t)]
        return Example(name, ids, [passage for passage, own in zip(passages, read, strict=True) if len(own)], tokens)

    def prepare(self, records: Sequence[Question]) -> list[Example]:
        examples = [self.example(str(r.question_id), r.question, self.selection(r)) for r in records]
        if cut := sum(len(example.question) == self.max_question_length for example in examples):
            log.warning("%d of %d questions are cut to %d tokens.", cut, len(records), self.max_question_length)
        if empty := sum(not example.passages for example in examples):
            log.warning("%d of %d questions have no document with text, and get no answer.", empty, len(records))
        return [example for example in examples if example.passages]

    def collate(self, examples: Sequence[Example]) -> PassageBatch:
        return collate(examples)

    def padded_tokens(self, examples: Sequence[Example]) -> int:
        """Each passage is a row."""
        longest = max(max(len(example.question), *map(len, example.tokens), 0) for example in examples)
        return sum(len(example.tokens) for example in examples) * longest

    def encode(self, leads: Sequence[Ids], texts: Sequence[Ids], paired: bool = False) -> Tensor:
        """The texts' states, from `lead text [SEP]`: (texts, length, width), zero at padding."""
        rows = [np.concatenate([a, b, [self.encoder.tokenizer.sep_id]]) for a, b in zip(leads, texts, strict=True)]
        segments = [(np.arange(len(row)) >= len(lead)) * int(paired) for row, lead in zip(rows, leads, strict=True)]
        ids, lengths = pad(rows, self.encoder.tokenizer.pad_id).to(self.device), [len(row) for row in rows]
        states = self.states(ids, pad(segments).to(self.device), lengths, self.cache).split(lengths)
        own = [state[len(lead) : len(row) - 1] for state, lead, row in zip(states, leads, rows, strict=True)]
        return pad_sequence(own, batch_first=True)

    def embed(self, batch: PassageBatch) -> tuple[Tensor, Tensor]:
        """Section 1.1: E_p (passages, T, width) and E_q (passages, J, width), which are encoded apart."""
        lead = np.array([self.encoder.tokenizer.cls_id])
        questions = [example.question for example in batch.examples]
        passages, asked = (self.encode([lead] * len(texts), texts) for texts in (batch.passages, questions))
        return passages, asked[batch.owners]

    def log_probabilities(self, batch: PassageBatch) -> Tensor:
        """(questions, passages, T, 2): p¹ and p², each over all of a question's passages."""
        logits = self(batch).float().masked_fill(~batch.in_passage[..., None], MASKED_LOGIT)
        together = pad_sequence(list(logits.split(batch.counts)), batch_first=True, padding_value=MASKED_LOGIT)
        return together.flatten(1, 2).log_softmax(dim=1).view_as(together)

    def predict_step(self, batch: PassageBatch) -> list[Found]:
        rows = torch.cat([own[:count] for own, count in zip(self.log_probabilities(batch), batch.counts, strict=True)])
        start, end = rows.unbind(dim=-1)
        spans = iter(best_spans(start, end, batch.in_passage, 1, self.max_answer_length))
        answers = []
        for example in batch.examples:
            found = []
            for passage, tokens in zip(example.passages, example.tokens, strict=True):
                (span,) = next(spans)
                first, last = int(tokens.starts[span.start]), int(tokens.ends[span.end])
                text, places = passage.text[first:last], passage.places(first, last)
                found.append(Found(example.question_id, text, passage.document, places, span.probability))
            answers.append(max(found, key=lambda each: each.probability * (each.document + 1) ** -self.rank_prior))
        return answers
