"""The paper's LightningModules, with their losses and their predictions.

They inherit `training_step`, which returns `loss(batch)`, from `legal_nlp/papers/module.py`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.data.sfzy import TASK, Judgment
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.metrics.scores import WEIGHT, Item, Scores
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers import exported_from_best
from legal_nlp.papers.batching import pad
from legal_nlp.papers.module import TrainedModule, check_length
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Summary
from legal_nlp.papers.summarizer import ycn
from legal_nlp.papers.summarizer.baselines.bert_generator import BertGeneratorNetwork
from legal_nlp.papers.summarizer.baselines.pointers import CopyNetNetwork, PointerGeneratorNetwork
from legal_nlp.papers.summarizer.decoding import ExtractDecoder, SentenceScores, SummaryOutput, summarize
from legal_nlp.papers.summarizer.features import Source, SourceBatch, SourceFeaturizer
from legal_nlp.papers.summarizer.generation import GeneratorNetwork, SearchDecoder, TokenEmbedding
from legal_nlp.papers.summarizer.model import BertsumNetwork, XntlNetwork
from legal_nlp.papers.summarizer.softmax import HierarchicalSoftmax
from legal_nlp.papers.summarizer.units import Unit
from legal_nlp.papers.summarizer.upstream import extractor
from legal_nlp.papers.summarizer.upstream.folds import as_extractors, extracts

__getattr__ = exported_from_best(__package__, ClausePicker="module.ClausePicker")

SCORES_A_TOKEN = 8000  # vocabulary logits that take as much memory as one token's hidden states


class Summarizer(TrainedModule):
    """A trained model for CAIL2020's summaries, whose decoder is a `SummaryDecoder`."""

    task = TASK

    def summary(self, text: str) -> Summary:
        return summarize(self, text)


class Bertsum(Summarizer):
    """Section 2.1: the first stage, which scores each sentence of a whole judgment and extracts the best."""

    def __init__(
        self,
        encoder: Encoder,
        unit: Unit = "sentence",
        cut: Count | None = 2500,
        pooling: Literal["cls", "mean"] = "cls",
        freeze_encoder: bool = False,
        width: Count = 768,
        dropout: Rate = 0.1,
        top: Count = 6,
        characters: Count = 500,
    ) -> None:
        super().__init__()
        self.encoder, self.states = encoder, EncoderStates(encoder, freeze_encoder)
        self.freeze_encoder, self.pooling = freeze_encoder, pooling
        chunk_length = min(extractor.CHUNK, encoder.max_length)
        self.featurizer = extractor.SentenceFeaturizer(encoder.tokenizer, unit, cut, chunk_length)
        self.network = BertsumNetwork(encoder.width, width, dropout)
        self.decoder = ExtractDecoder(top, characters)

    def sentence_vectors(self, chunks: list[extractor.Chunk]) -> Tensor:
        """Return the paper's T for one judgment: (sentences, width)."""
        rows = [np.concatenate(chunk) for chunk in chunks]
        ids = pad(rows, self.encoder.tokenizer.pad_id).to(self.device)
        segments = pad([extractor.interval_segments(chunk) for chunk in chunks]).to(self.device)
        pools = [extractor.pooling_matrix(chunk, self.pooling) for chunk in chunks]
        return self.states(ids, segments, [len(row) for row in rows], self.cache, pools=pools)

    def prepare(self, records: Sequence[Judgment]) -> list[extractor.SentenceExample]:
        """Return the examples, with their sentence vectors if no training can change those."""
        examples = self.featurizer.prepare(records)
        if self.freeze_encoder and not any(weight.requires_grad for weight in self.encoder.parameters()):
            return [replace(example, vectors=self.sentence_vectors(example.chunks).cpu()) for example in examples]
        return examples

    def forward(self, batch: extractor.SentenceBatch) -> list[Tensor]:
        """Return each judgment's (sentences,) logits."""
        vectors = [self.sentence_vectors(e.chunks) if e.vectors is None else e.vectors for e in batch.examples]
        logits = self.network(pad_sequence(vectors, batch_first=True).to(self.device))
        return [row[:count] for row, count in zip(logits, batch.lengths, strict=True)]

    def loss(self, batch: extractor.SentenceBatch) -> Tensor:
        """Return the binary cross-entropy of the sentences' labels. Each judgment weighs the same."""
        pairs = zip(self(batch), batch.examples, strict=True)
        return torch.stack([F.binary_cross_entropy_with_logits(y, y.new_tensor(e.labels)) for y, e in pairs]).mean()

    def predict_step(self, batch: extractor.SentenceBatch) -> list[SentenceScores]:
        pairs = zip(self(batch), batch.examples, strict=True)
        return [SentenceScores(example.id, example.spans, logits.sigmoid().tolist()) for logits, example in pairs]


def _mean_over_target(values: Tensor, batch: SourceBatch) -> Tensor:
    assert batch.target_mask is not None
    return values.masked_fill(~batch.target_mask, 0).sum(dim=1) / batch.target_mask.sum(dim=1)


class Generator(Summarizer):
    """The second stage, which generates a summary from the first stage's extract, or else from a judgment's opening.

    It is trained and validated under teacher forcing, and a test generates whole summaries. Its arguments are the
    `model` keys that XNTL and its baselines share. A subclass sets `network`.
    """

    featurizer: SourceFeaturizer
    network: GeneratorNetwork
    decoder: SearchDecoder
    first_stage: tuple[Predictor, ...] = ()
    monitor = "validation/accuracy"
    measure_names = ("calls", "accuracy", "loss")
    cpu_tokens = 8192  # it generates a token at a time, so its products are small

    def __init__(
        self,
        encoder: Encoder,
        cut: Count | None = 2500,
        top: Count = 6,
        characters: Count = 500,
        source_length: Count = 512,
        max_length: Count = 512,
        search: Literal["best_first", "beam"] = "best_first",
        beam_width: Count = 4,
        min_length: Natural = 0,
        no_repeat: Count | None = None,
    ) -> None:
        super().__init__()
        self.encoder, self.top, self.characters = encoder, top, characters
        self.featurizer = SourceFeaturizer(encoder.tokenizer, cut, max(source_length, 2), max_length)
        self.decoder = SearchDecoder(search, beam_width, max_length, min_length, no_repeat)

    def use_first_stage(self, folds: Sequence[Predictor]) -> None:
        self.first_stage = as_extractors(folds)

    def prepare(self, records: Sequence[Judgment], out_of_fold: bool = False) -> list[Source]:
        if not self.first_stage:
            return self.featurizer.prepare(records)
        folds = [fold.to(self.device) for fold in self.first_stage]
        return self.featurizer.prepare(records, extracts(folds, records, self.top, self.characters, out_of_fold))

    def forward(self, batch: SourceBatch) -> Tensor:
        """Return the decoder's features under teacher forcing: (batch, T, features)."""
        assert batch.targets is not None
        inputs = F.pad(batch.targets[:, :-1], (1, 0), value=self.encoder.tokenizer.cls_id)
        return self.network.decode_teacher_forced(self.network.encode_source(batch, self.cache), inputs).float()

    def token_losses(self, features: Tensor, batch: SourceBatch) -> Tensor:
        """Return each target token's negative log-likelihood: (batch, T)."""
        assert batch.targets is not None
        return -self.network.log_probs(features, batch).gather(-1, batch.targets[..., None])[..., 0]

    def loss(self, batch: SourceBatch) -> Tensor:
        features = self(batch)
        with torch.autocast(self.device.type, enabled=False):
            return _mean_over_target(self.token_losses(features, batch), batch).mean()

    def predict_step(self, batch: SourceBatch) -> list[SummaryOutput]:
        generated = self.decoder.generate(self.network, self.network.encode_source(batch, self.cache), batch)
        return [
            SummaryOutput(source.id, self.featurizer.detokenize(source, tokens), source.evidence, calls)
            for source, (tokens, calls) in zip(batch.examples, generated, strict=True)
        ]

    def validation_outputs(self, batch: SourceBatch) -> list[Item]:
        """Return each summary's token accuracy and loss (figures 9 and 10). Generating would take too long."""
        assert batch.targets is not None
        assert batch.target_mask is not None
        features = self(batch)
        with torch.autocast(self.device.type, enabled=False):
            predicted = self.network.log_probs(features, batch).argmax(dim=-1)
            losses = _mean_over_target(self.token_losses(features, batch), batch)
        accuracies = _mean_over_target(predicted.eq(batch.targets) * 100.0, batch)
        rows = zip(accuracies.tolist(), batch.target_mask.sum(dim=1).tolist(), losses.tolist(), strict=True)
        return [
            Item(source.id, source.id, (), {"accuracy": accuracy, "accuracy" + WEIGHT: length, "loss": loss})
            for source, (accuracy, length, loss) in zip(batch.examples, rows, strict=True)
        ]

    def score_validation(self, records: Sequence[Judgment], outputs: Sequence[Item]) -> Scores:
        return Scores(("accuracy", "loss"), sorted(outputs, key=lambda item: item.id))

    def measures(self, outputs: Sequence[SummaryOutput]) -> dict[str, dict[str, float]]:
        return {output.id: {"calls": output.calls or 0} for output in outputs}

    def padded_tokens(self, examples: Sequence[Source]) -> int:
        """Count each hypothesis's cache in generation, and the scores of the vocabulary under teacher forcing."""
        sources, targets = super().padded_tokens(examples), [len(e.target) for e in examples if e.target is not None]
        if not targets:
            return (sources + len(examples) * self.decoder.max_length) * self.decoder.beam_width // 2
        return sources + len(examples) * max(targets) * (1 + self.network.embedding.size // SCORES_A_TOKEN)


class Xntl(Generator):
    """Sections 2.2 to 2.4: the paper's generator."""

    network: XntlNetwork

    def __init__(
        self,
        encoder: Encoder,
        freeze_encoder: bool = False,
        width: Count = 768,
        layers: Count = 12,
        heads: Count = 12,
        dropout: Rate = 0.1,
        segment: Count = 128,
        memory: Natural = 256,
        ycn: bool = True,
        softmax: Literal["hierarchical", "flat"] = "hierarchical",
        cache_states: bool = True,
        **settings: Any,
    ) -> None:
        super().__init__(encoder, **settings)
        if width % heads:
            raise UserError(f"model.width={width} must be a multiple of model.heads={heads}.")
        check_length("source_length", self.featurizer.source_length, encoder)
        embedding, states = TokenEmbedding(encoder), EncoderStates(encoder, freeze_encoder, cache_output=cache_states)
        self.network = XntlNetwork(embedding, states, width, layers, heads, dropout, segment, memory, ycn, softmax)

    def token_losses(self, features: Tensor, batch: SourceBatch) -> Tensor:
        """Return each target token's negative log-likelihood, plus that of its YCN tag."""
        assert batch.targets is not None
        losses = -self.network.softmax.log_prob(features, self.network.embedding.in_vocabulary(batch.targets))
        tag_log_probs = self.network.tag_log_probs(features)
        if tag_log_probs is None:
            return losses
        tags = [ycn.tags(e.tokens[1:-1].tolist(), e.target.tolist()) for e in batch.examples if e.target is not None]
        return losses - tag_log_probs.gather(-1, pad(tags).to(self.device)[..., None])[..., 0]

    def fit_auxiliary(self, corpus: Corpus) -> None:
        """Build the Huffman tree from the counts of the training summaries' tokens."""
        if isinstance(self.network.softmax, HierarchicalSoftmax):
            tokenizer = self.encoder.tokenizer
            summaries = tokenizer([judgment.summary for judgment in corpus.split("train")])
            tokens = np.concatenate([np.r_[summary.ids, tokenizer.sep_id] for summary in summaries])
            self.network.softmax.set_counts(torch.from_numpy(np.bincount(tokens, minlength=len(tokenizer))))

    def copy_pretrained_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Copy all the weights. The Huffman tree comes with them, since they belong to its nodes."""
        self.load_matching_weights(weights)


class PointerGenerator(Generator):
    """Table 5's Pointer-Generator, and with a first stage its BERT+SUMOPN. It uses only the encoder's embeddings."""

    def __init__(self, encoder: Encoder, width: Count = 256, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        encoder.requires_grad_(False).get_input_embeddings().requires_grad_(True)
        self.network = PointerGeneratorNetwork(TokenEmbedding(encoder), width, dropout)


class CopyNet(Generator):
    """Table 5's CopyNet. It uses only the encoder's embeddings."""

    def __init__(self, encoder: Encoder, width: Count = 256, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        encoder.requires_grad_(False).get_input_embeddings().requires_grad_(True)
        self.network = CopyNetNetwork(TokenEmbedding(encoder), width, dropout)


class BertGenerator(Generator):
    """Table 5's BERT, in which the encoder itself generates."""

    network: BertGeneratorNetwork

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        if not encoder.is_bert or encoder.is_static:
            raise UserError(
                "baseline=bert_generator needs a BERT with layers. "
                f"Choose another encoder than this {type(encoder.transformer).__name__}."
            )
        check_length("source_length", self.featurizer.source_length, encoder)
        check_length("max_length", self.featurizer.max_length, encoder)
        self.network = BertGeneratorNetwork(TokenEmbedding(encoder), self.logits)
        self.bias = nn.Parameter(torch.zeros(len(encoder.tokenizer)))

    def logits(self, hidden: Tensor) -> Tensor:
        """Return the next token's logits. The output layer is tied to the word embedding."""
        return F.linear(hidden, self.encoder.get_input_embeddings().weight[: len(self.bias)], self.bias)

    def token_losses(self, features: Tensor, batch: SourceBatch) -> Tensor:
        assert batch.targets is not None
        logits, targets = self.network.logits(features), self.network.embedding.in_vocabulary(batch.targets)
        return F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="none").view_as(targets)
