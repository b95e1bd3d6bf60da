"""The paper's LightningModules, with their losses and their predictions.

They inherit `training_step`, which returns `loss(batch)`, from `legal_nlp/papers/module.py`.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.bounds import Bias, Count, Rate, Share
from legal_nlp.data.cjrc import TASK, Judgment, Kind
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.nn import unilm
from legal_nlp.nn.beam import beam_search
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import IGNORE_INDEX, best_spans, span_log_probs
from legal_nlp.papers import load_best
from legal_nlp.papers.cjrc.baselines import span_reader
from legal_nlp.papers.cjrc.baselines.bidaf import BidafNetwork
from legal_nlp.papers.cjrc.decoding import AnswerDecoder, Calibration, DecodedAnswer, TextSpan, WindowOutput
from legal_nlp.papers.cjrc.evidence import as_record, with_evidence
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch, WindowFeaturizer
from legal_nlp.papers.cjrc.model import ReaderHeads, ReaderOutput, encode, match_vector
from legal_nlp.papers.cjrc.upstream.generator import PromptBatch, PromptFeaturizer
from legal_nlp.papers.cjrc.upstream.questions import TASK as QUESTION_TASK
from legal_nlp.papers.module import PaperModule, check_length
from legal_nlp.papers.results import Answer


def typed_loss(output: ReaderOutput, batch: WindowBatch) -> Tensor:
    """Return the answer type's cross-entropy plus the mean of the two boundaries', which only spans have."""
    kind = F.nll_loss(output.kind, batch.targets[:, 0], reduction="sum")
    start = F.nll_loss(output.start, batch.targets[:, 1], reduction="sum")
    end = F.nll_loss(output.end, batch.targets[:, 2], reduction="sum")
    return (kind + (start + end) / 2) / len(batch)


class TypedReader(PaperModule):
    """A reader with an answer type head. A subclass's `forward` takes a `WindowBatch` and gives a `ReaderOutput`."""

    task = TASK
    decoder: AnswerDecoder

    def __init__(self, encoder: Encoder, featurizer: WindowFeaturizer, decoder: AnswerDecoder) -> None:
        super().__init__(encoder)
        check_length("max_length", featurizer.for_training().max_length, encoder)
        check_length("prediction_length", featurizer.max_length, encoder)
        self.featurizer, self.decoder = featurizer, decoder

    def loss(self, batch: WindowBatch) -> Tensor:
        return typed_loss(self(batch), batch)

    def predict_step(self, batch: WindowBatch) -> list[WindowOutput]:
        """Return each window's type probabilities and n-best spans. The decoder merges a question's windows."""
        return self.window_outputs(self(batch), batch)

    def window_outputs(self, output: ReaderOutput, batch: WindowBatch) -> list[WindowOutput]:
        decoder = self.decoder
        n_best = best_spans(output.start, output.end, batch.in_passage, decoder.n_best, decoder.max_answer_length)
        return [
            WindowOutput(
                window.question.id,
                window.token_span.start,
                dict(zip(KINDS, kinds, strict=True)),
                [TextSpan(*window.characters(span.start, span.end), span.probability) for span in spans],
                (window.char_span.start, window.char_span.stop),
                window.prior,
            )
            for window, kinds, spans in zip(batch.windows, output.kind.exp().tolist(), n_best, strict=True)
        ]

    def read(self, judgments: Sequence[Judgment]) -> dict[str, DecodedAnswer]:
        """Predict with each answer's kind, confidence and n-best spans. Question ids must be unique."""
        return self.decoder.answers(judgments, self.outputs(judgments))

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        answers = []
        for question, decoded in zip(questions, self.read([as_record(text, questions)]).values(), strict=True):
            answer = decoded.spans or decoded.kind
            answers.append(with_evidence(text, question, answer, decoded.confidence, decoded.window))
        return answers

    def ranked(
        self, records: Sequence[Judgment], outputs: Sequence[WindowOutput]
    ) -> dict[str, list[tuple[str, float]]]:
        return self.decoder.ranked(records, outputs)

    def confidences(self, records: Sequence[Judgment], outputs: Sequence[WindowOutput]) -> dict[str, float]:
        return {name: answer.confidence for name, answer in self.decoder.answers(records, outputs).items()}

    def calibrate(self, records: Sequence[Judgment], outputs: Sequence[WindowOutput]) -> dict[str, Any]:
        further = [(judgments, self.outputs(judgments)) for judgments in self.decoder.calibration_sets(records)]
        return {"calibration": self.decoder.fit_calibration([(records, outputs), *further])}


class CjrcReader(TypedReader):
    """Section 1.1: the paper's reader, an encoder under a type head and two pointers.

    Its arguments are the `model` keys of `experiment=cjrc`. `locator` and all after it enable parts of `best/`.
    """

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
        n_best: Count = 20,
        max_answer_length: Count = 55,
        prediction_length: Count | None = None,
        prediction_windows: Count | None = None,
        by_expected_f1: bool = False,
        no_bias: Bias = 0.0,
        refusal_bias: Bias = 0.0,
        calibration: Calibration | None = None,
        locator: bool = False,
        cues: bool = False,
        enough_share: Share = 1.0,
        multi_span: bool = False,
        calibrate_on_lists: bool = False,
    ) -> None:
        featurizer = WindowFeaturizer(
            encoder.tokenizer,
            max_length=prediction_length or max_length,
            max_question_length=max_question_length,
            stride=stride,
            windows_per_question=prediction_windows or windows_per_question,
            training_length=max_length,
            training_windows=windows_per_question,
        )
        decoder = AnswerDecoder(n_best, max_answer_length, by_expected_f1, no_bias, refusal_bias, calibration)
        super().__init__(encoder, featurizer, decoder)
        self.heads = ReaderHeads(encoder.width, encoder.embedding_size, match_embedding)
        self.multi_span, self.is_extended = multi_span, locator or cues or multi_span or calibrate_on_lists
        self.is_calibrated_on_lists = calibrate_on_lists and calibration is not None  # relaxes the checks of `ask`
        if self.is_extended:
            extend = load_best(__package__, "extension.extend")
            extend(self, locator, cues, enough_share, multi_span, calibrate_on_lists)

    def forward(self, batch: WindowBatch) -> ReaderOutput:
        hidden = encode(self.encoder, batch, self.heads.match)
        return self.heads(hidden, batch.in_passage, batch.type_features)

    def loss(self, batch: WindowBatch) -> Tensor:
        output = self(batch)
        loss = typed_loss(output, batch)
        return loss + load_best(__package__, "tagger.tagging_loss")(output, batch) if self.multi_span else loss

    def window_outputs(self, output: ReaderOutput, batch: WindowBatch) -> list[WindowOutput]:
        windows = super().window_outputs(output, batch)
        return load_best(__package__, "tagger.with_tags")(windows, output, batch) if self.multi_span else windows

    def fit_auxiliary(self, corpus: Corpus) -> None:
        if self.is_extended:
            load_best(__package__, "extension.fit")(self, corpus.split("train"))

    def needs_auxiliary_fit(self, inherited: Collection[str]) -> bool:
        """Return whether `fit_auxiliary` is of use, given the names of the weights that will replace the model's."""
        return not inherited or (hasattr(self, "locator") and "locator.weights" not in inherited)

    def copy_pointers(self, weight: Tensor) -> None:
        self.heads.init_from_pointers(weight)

    def load_starting_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Load another reader's weights, though either may lack the extensions. Cues that it lacks start at zero."""
        optional = ("locator.", "heads.cues", "heads.tagger.")
        own = {name: weight for name, weight in self.state_dict().items() if name.startswith(optional)}
        if "heads.cues" in own:
            own["heads.cues"] = torch.zeros_like(own["heads.cues"])
        self.load_state_dict(own | {k: v for k, v in weights.items() if k in own or not k.startswith(optional)})


class Bidaf(TypedReader):
    """Table 4's BiDAF. Of the encoder it uses the tokenizer and the word embeddings, and no layer."""

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
        width: Count = 100,
        dropout: Rate = 0.2,
        n_best: Count = 20,
        max_answer_length: Count = 55,
        calibration: Calibration | None = None,
    ) -> None:
        featurizer = WindowFeaturizer(encoder.tokenizer, max_length, max_question_length, stride, windows_per_question)
        super().__init__(encoder, featurizer, AnswerDecoder(n_best, max_answer_length, calibration=calibration))
        encoder.requires_grad_(False).get_input_embeddings().requires_grad_(True)
        self.network = BidafNetwork(encoder.embedding_size, width, dropout, match_embedding)

    def forward(self, batch: WindowBatch) -> ReaderOutput:
        return self.network(self.encoder.get_input_embeddings()(batch.ids), batch)


class SpanReader(PaperModule):
    """A reader with only the two pointers: table 4's BERT baselines, and the model of task pre-training (section 1.3).

    It takes each pointer's most probable position, with no n-best list and no limit on the answer's length.
    """

    task = TASK

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
    ) -> None:
        super().__init__(encoder)
        check_length("max_length", max_length, encoder)
        self.featurizer = WindowFeaturizer(
            encoder.tokenizer, max_length, max_question_length, stride, windows_per_question
        )
        self.boundaries = nn.Linear(encoder.width, 2, bias=False)
        self.match = match_vector(encoder.embedding_size, match_embedding)
        self.decoder = span_reader.PointerDecoder()

    def forward(self, batch: WindowBatch) -> tuple[Tensor, Tensor]:
        """Return the log-probabilities of the start and of the end, each (batch, length)."""
        hidden = encode(self.encoder, batch, self.match)
        special = batch.ids.new_tensor([[*span_reader.special_positions(window).values()] for window in batch.windows])
        with torch.autocast(hidden.device.type, enabled=False):
            return span_log_probs(self.boundaries(hidden), batch.in_passage.scatter(1, special, True))

    def loss(self, batch: WindowBatch) -> Tensor:
        start, end = self(batch)
        targets = batch.ids.new_tensor([span_reader.target_positions(window) for window in batch.windows])
        return (F.nll_loss(start, targets[:, 0]) + F.nll_loss(end, targets[:, 1])) / 2

    def predict_step(self, batch: WindowBatch) -> list[span_reader.PointerOutput]:
        log_probs, positions = torch.stack(self(batch), dim=1).max(dim=-1)  # (batch, 2)
        rows = zip(batch.windows, positions.tolist(), log_probs.sum(dim=1).tolist(), strict=True)
        return [span_reader.pointer_output(window, start, end, log_prob) for window, (start, end), log_prob in rows]

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        record, answers = as_record(text, questions), []
        best = self.decoder.best(self.outputs([record]))
        for question in record.questions:
            _, _, answer, log_prob, window = best[question.id]
            answer = answer if isinstance(answer, Kind) else [range(answer.start, answer.stop)]
            window = range(window.start, window.stop)
            answers.append(with_evidence(text, question.text, answer, math.exp(log_prob), window))
        return answers

    def copy_pointers(self, weight: Tensor) -> None:
        self.boundaries.load_state_dict({"weight": weight})


class QuestionGenerator(PaperModule):
    """Section 1.2: BERT under a UniLM mask, which learns to ask what a judgment does not answer."""

    task = QUESTION_TASK
    banned: Tensor  # the tokens that it never generates

    def __init__(
        self, encoder: Encoder, max_length: Count = 512, max_question_length: Count = 32, beam_width: Count = 2
    ) -> None:
        super().__init__(encoder)
        check_length("max_length", max_length, encoder)
        if not encoder.is_bert:
            raise UserError(f"The question generator needs a BERT, not {type(encoder.transformer).__name__}.")
        tokenizer, self.beam_width = encoder.tokenizer, beam_width
        self.featurizer = PromptFeaturizer(tokenizer, max_length, max_question_length)
        self.transform = nn.Sequential(nn.Linear(encoder.width, encoder.width), nn.GELU(), nn.LayerNorm(encoder.width))
        self.bias = nn.Parameter(torch.zeros(encoder.get_input_embeddings().num_embeddings))
        banned = torch.ones_like(self.bias, dtype=torch.bool)
        banned[: len(tokenizer)] = False
        banned[[token for token in tokenizer.non_text_ids() if token != tokenizer.sep_id]] = True
        self.register_buffer("banned", banned, persistent=False)

    def forward(self, batch: PromptBatch) -> tuple[Tensor, unilm.Cache]:
        return unilm.encode(self.encoder, batch.ids, batch.segments, batch.mask)

    def logits(self, hidden: Tensor) -> Tensor:
        """Return the next token's logits. The output layer is tied to the word embedding."""
        return F.linear(self.transform(hidden), self.encoder.get_input_embeddings().weight, self.bias).float()

    def loss(self, batch: PromptBatch) -> Tensor:
        """Return the cross-entropy of the input shifted by one, over the question alone. Questions weigh the same."""
        hidden, _ = self(batch)
        targets = batch.ids.masked_fill(batch.segments == 0, IGNORE_INDEX)[:, 1:]
        in_question = targets != IGNORE_INDEX
        losses = F.cross_entropy(self.logits(hidden[:, :-1][in_question]), targets[in_question], reduction="none")
        weights = in_question / in_question.sum(dim=1, keepdim=True)
        return (losses * weights[in_question]).sum() / len(batch)

    def next_token(self, hidden: Tensor, first: bool = False) -> Tensor:
        """Return log-probabilities over the tokens that are text, and after the first token over [SEP] too."""
        logits = self.logits(hidden).masked_fill(self.banned, -math.inf)
        if first:
            logits[:, self.encoder.tokenizer.sep_id] = -math.inf
        return logits.log_softmax(dim=-1)

    def predict_step(self, batch: PromptBatch) -> list[tuple[Judgment, str]]:
        hidden, cache = self(batch)

        def decode_step(parents: Tensor, tokens: Tensor) -> Tensor:
            nonlocal cache
            ones = torch.ones_like(tokens)[:, None]
            hidden, cache = unilm.encode(self.encoder, tokens[:, None], ones, ones > 0, cache.rows(parents))
            return self.next_token(hidden[:, 0])

        last = hidden[torch.arange(len(batch), device=hidden.device), batch.mask.sum(dim=1) - 1]
        tokenizer, first = self.encoder.tokenizer, self.next_token(last, first=True)
        questions = beam_search(
            first, decode_step, self.beam_width, self.featurizer.max_question_length, tokenizer.sep_id
        )
        return [(prompt.judgment, tokenizer.join(ids)) for prompt, ids in zip(batch.prompts, questions, strict=True)]

    def decode(self, records: Sequence[Judgment], outputs: Sequence[tuple[Judgment, str]]) -> dict[str, str]:
        questions = dict(outputs)
        return {str(number): questions[judgment] for number, judgment in enumerate(records)}
