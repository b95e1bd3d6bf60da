"""The paper's LightningModules, with their loss and their prediction.

They inherit `training_step`, which returns `loss(batch)`, from `legal_nlp/papers/module.py`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, NonNegative, Rate
from legal_nlp.data.dureader import TASK, Question
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import MASKED_LOGIT, best_spans
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers import exported_from_best, load_best
from legal_nlp.papers.batching import Ids, pad
from legal_nlp.papers.bert_att.baselines.bidaf import PassageBidafNetwork
from legal_nlp.papers.bert_att.baselines.match_lstm import MatchLstmNetwork
from legal_nlp.papers.bert_att.consensus import most_agreed
from legal_nlp.papers.bert_att.decoding import LocatedAnswer, SpanOutput, WebDecoder, as_record, with_evidence
from legal_nlp.papers.bert_att.features import PassageBatch, PassageExample, PassageFeaturizer
from legal_nlp.papers.bert_att.model import BertAttNetwork, Interaction
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.bert_att.passages import PassageSelector
from legal_nlp.papers.module import TrainedModule
from legal_nlp.papers.results import Answer

__getattr__ = exported_from_best(__package__, RunPicker="module.RunPicker")


class WebReader(TrainedModule):
    """A model for DuReader, whose `predict_step` gives a `SpanOutput` for each question."""

    task = TASK
    decoder: WebDecoder

    def __init__(self) -> None:
        super().__init__()
        self.opinions = OpinionClassifier()
        self.decoder = WebDecoder(self.opinions)

    def fit_auxiliary(self, corpus: Corpus) -> None:
        self.opinions.fit(corpus.split("train"))

    def read(self, records: Sequence[Question]) -> dict[str, LocatedAnswer]:
        """Predict with each answer's document and offsets. A question with no text to read is left out."""
        return self.decoder.answers(records, self.outputs(records))

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        """Answer each question with a span, since these models never learn to refuse."""
        located = [as_record(number, text, question) for number, question in enumerate(questions)]
        answers = self.read([record for record, _ in located])
        return [with_evidence(text, r.question, offset, answers.get(str(r.question_id))) for r, offset in located]


class PointerReader(WebReader):
    """Points at a span in one of a question's passages, whose tokens all share one softmax.

    Its arguments are the `model` keys that BERT_Att and its baselines share. A subclass sets `network`.
    """

    featurizer: PassageFeaturizer
    network: nn.Module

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
        consensus: Count = 1,
    ) -> None:
        super().__init__()
        room = encoder.max_length - max_question_length - 2 - len(encoder.tokenizer.separator_ids)
        if passage_length > room:
            raise UserError(
                f"model.passage_length={passage_length} and model.max_question_length={max_question_length} "
                f"do not fit in the encoder's {encoder.max_length} tokens. Lower one."
            )
        selector = PassageSelector(passage_length, paragraphs)
        self.featurizer = PassageFeaturizer(encoder.tokenizer, selector, max_question_length, room)
        self.encoder, self.states = encoder, EncoderStates(encoder, freeze_encoder, cache_frozen_layers)
        self.max_answer_length, self.rank_prior, self.consensus = max_answer_length, rank_prior, consensus

    def encode(self, prefixes: Sequence[Ids], texts: Sequence[Ids], paired: bool = False) -> Tensor:
        """Encode each `prefix text [SEP]`, and return the texts' states: (texts, length, width), zero at padding."""
        tokenizer = self.encoder.tokenizer
        rows = [np.concatenate([a, b, [tokenizer.sep_id]]) for a, b in zip(prefixes, texts, strict=True)]
        starts, lengths = [len(prefix) for prefix in prefixes], [len(row) for row in rows]
        segments = [(np.arange(length) >= start) * int(paired) for start, length in zip(starts, lengths, strict=True)]
        ids = pad(rows, tokenizer.pad_id).to(self.device)
        states = self.states(ids, pad(segments).to(self.device), lengths, self.cache).split(lengths)
        return pad_sequence([row[start:-1] for row, start in zip(states, starts, strict=True)], batch_first=True)

    def embed(self, batch: PassageBatch) -> tuple[Tensor, Tensor]:
        """Section 1.1: return E_p (passages, T, width) and E_q (passages, J, width), which are encoded separately."""
        cls = np.array([self.encoder.tokenizer.cls_id])
        passages = self.encode([cls] * len(batch.passages), batch.passages)
        questions = self.encode([cls] * len(batch.examples), [example.question for example in batch.examples])
        return passages, questions[batch.owners]

    def forward(self, batch: PassageBatch) -> Tensor:
        """Return the logits of the start and of the end: (passages, T, 2)."""
        return self.network(*self.embed(batch), batch.in_passage, batch.in_question)

    def log_probabilities(self, batch: PassageBatch) -> Tensor:
        """Return p¹ and p², each normalised over all of a question's passages: (questions, passages, T, 2)."""
        logits = self(batch).float().masked_fill(~batch.in_passage[..., None], MASKED_LOGIT)
        together = pad_sequence(list(logits.split(batch.counts)), batch_first=True, padding_value=MASKED_LOGIT)
        return together.flatten(1, 2).log_softmax(dim=1).view_as(together)

    def loss(self, batch: PassageBatch) -> Tensor:
        """Return the negative log-likelihood of the target's start plus that of its end."""
        passage, start, end = batch.owners.new_tensor([example.target for example in batch.examples]).T
        log_probs, question = self.log_probabilities(batch), torch.arange(len(batch.examples), device=self.device)
        return -(log_probs[question, passage, start, 0] + log_probs[question, passage, end, 1]).mean()

    def predict_step(self, batch: PassageBatch) -> list[SpanOutput]:
        """Find each passage's most probable spans, and choose among those of a question."""
        by_question = zip(self.log_probabilities(batch), batch.counts, strict=True)
        start, end = torch.cat([passages[:count] for passages, count in by_question]).unbind(dim=-1)
        n_best = iter(best_spans(start, end, batch.in_passage, self.consensus, self.max_answer_length))
        outputs = []
        for example in batch.examples:
            candidates = []
            for passage, tokens in zip(example.passages, example.tokens, strict=True):
                for span in next(n_best):
                    first, last = int(tokens.starts[span.start]), int(tokens.ends[span.end])
                    text, spans = passage.text[first:last], passage.document_spans(first, last)
                    candidates.append(SpanOutput(example.question_id, text, passage.document, spans, span.probability))
            outputs.append(self._choose(candidates))
        return outputs

    def _choose(self, candidates: Sequence[SpanOutput]) -> SpanOutput:
        """Return the consensus of the most probable spans, which are weighted by a prior on their documents' ranks."""
        weights = np.array([c.probability * (c.document + 1) ** -self.rank_prior for c in candidates])
        likely = np.argsort(-weights, kind="stable")[: self.consensus]
        return candidates[likely[most_agreed([candidates[index].text for index in likely], weights[likely])]]

    def padded_tokens(self, examples: Sequence[PassageExample]) -> int:
        """Count each passage as a row of the batch."""
        longest = max(max(len(example.question), *map(len, example.tokens), 0) for example in examples)
        return sum(len(example.tokens) for example in examples) * longest

    def copy_pretrained_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Copy all weights that fit, but keep the counts of opinions, which are of this model's own data."""
        self.load_matching_weights({k: v for k, v in weights.items() if not k.startswith("opinions.")})


class BertAtt(PointerReader):
    """The paper's model. Its four switches are the ablations of the paper's modules, and `signals` is ours."""

    def __init__(
        self,
        encoder: Encoder,
        width: Count = 768,
        dropout: Rate = 0.1,
        bidirectional: bool = True,
        passage_to_question: bool = True,
        question_to_passage: bool = True,
        self_attention: bool = True,
        signals: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(encoder, **settings)
        interaction = Interaction(2 * width, passage_to_question, question_to_passage)
        self.network = BertAttNetwork(encoder.width, width, dropout, bidirectional, interaction, self_attention)
        self.signals = load_best(__package__, "signals.PassageSignals")(encoder.width) if signals else None

    def embed(self, batch: PassageBatch) -> tuple[Tensor, Tensor]:
        passages, questions = super().embed(batch)
        return passages if self.signals is None else passages + self.signals(batch), questions


class MatchLstm(PointerReader):
    """Table 2's Match-LSTM."""

    def __init__(self, encoder: Encoder, width: Count = 150, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.network = MatchLstmNetwork(encoder.width, width, dropout)


class PassageBidaf(PointerReader):
    """Table 2's BiDAF."""

    def __init__(self, encoder: Encoder, width: Count = 150, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.network = PassageBidafNetwork(encoder.width, width, dropout)


class PlainBert(PointerReader):
    """Table 2's BERT: two pointers on `[CLS] question [SEP] passage [SEP]`."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.pointers = nn.Linear(encoder.width, 2, bias=False)

    def forward(self, batch: PassageBatch) -> Tensor:
        cls, separators = self.encoder.tokenizer.cls_id, self.encoder.tokenizer.separator_ids
        prefixes = [np.r_[cls, example.question, separators] for example in batch.examples for _ in example.passages]
        states = self.encode(prefixes, batch.passages, paired=True)
        with torch.autocast(states.device.type, enabled=False):
            return self.pointers(states)
