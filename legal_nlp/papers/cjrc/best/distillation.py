"""`cjrc_fast`: a small reader that is pruned from a trained one, and then learns to give that teacher's outputs."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch
import torch.nn.functional as F
from msgspec.structs import replace
from torch import Tensor

from legal_nlp.bounds import NonNegative
from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.prepacked import fixed_weights
from legal_nlp.nn.pruning import EncoderInput, prune_into
from legal_nlp.papers.cjrc.best.generated import is_criminal
from legal_nlp.papers.cjrc.best.tagger import TaggedOutput, tagging_loss, tags_cross_entropy
from legal_nlp.papers.cjrc.corpus import CjrcFiles
from legal_nlp.papers.cjrc.datamodule import CjrcDataModule
from legal_nlp.papers.cjrc.decoding import WindowOutput
from legal_nlp.papers.cjrc.features import KINDS, QuestionWindow, WindowBatch
from legal_nlp.papers.cjrc.model import ReaderOutput, encode, match_embeddings
from legal_nlp.papers.cjrc.module import CjrcReader, typed_loss
from legal_nlp.text.overlap import bigrams
from legal_nlp.text.questions import YES_NO_MARKER, subject_and_predicate

PRUNING_JUDGMENTS = 96  # from each of which one window is taken, to prune on
LABEL_WEIGHT, STATES_WEIGHT = 0.5, 4.0  # in the loss, beside 1 for the teacher's outputs
YES_OR_NO_SHARE = 0.8  # of the unlabelled questions
CANDIDATES = 30  # yes-or-no questions, of which a judgment is asked the nearest miss
NEAR_MISS_SHARE = 0.65  # of the bigrams of its predicate


def _divergence(log_probs: Tensor, teacher_log_probs: Tensor) -> Tensor:
    """Return each row's KL divergence from the teacher's distribution."""
    return F.kl_div(log_probs, teacher_log_probs, reduction="none", log_target=True).sum(dim=-1)


def distillation_loss(output: ReaderOutput, taught: ReaderOutput, batch: WindowBatch) -> Tensor:
    """Return the reader's loss with the teacher's outputs as its targets. Pointers count as far as it would answer."""
    answers = 1 - taught.kind[:, KINDS.index(Kind.UNANSWERABLE)].exp()
    pointers = (_divergence(output.start, taught.start) + _divergence(output.end, taught.end)) / 2
    loss = (_divergence(output.kind, taught.kind) + answers * pointers).mean()
    if isinstance(output, TaggedOutput) and isinstance(taught, TaggedOutput):
        loss = loss + tags_cross_entropy(output.tags, taught.tags.sigmoid(), batch.in_passage).mean()
    return loss


class FastReader(CjrcReader):
    """A `CjrcReader` that can learn from a teacher, and predict in int8.

    The teacher is not saved with it. Without one, as under `start_from`, it trains on the labels alone.

    Args:
        int8: multiply in int8 on a CPU that has VNNI. Other devices, and the stock path, keep their precision.
    """

    decoding_keys = ("int8",)
    paraphrase_confidence = 0.85  # for `ask`: the lowest with no more false yeses on the dev lists than its teacher

    def __init__(self, encoder: Encoder, int8: bool = False, **kwargs: Any) -> None:
        super().__init__(encoder, **kwargs)
        self.int8 = int8
        self.teachers: tuple[CjrcReader, ...] = ()  # one or none. In a tuple, its weights are not among this model's

    def learn_from(self, teacher: Any, kept_layers: Sequence[int], corpus: Corpus) -> None:
        """Take the teacher's pruned encoder, its heads and its locator, and keep it for `loss`."""
        if not isinstance(teacher, CjrcReader) or _outside_encoder(teacher).keys() != _outside_encoder(self).keys():
            raise UserError(
                "The teacher must be a CJRC reader with the same heads and locator. Compare its model keys."
            )
        self.load_state_dict(_outside_encoder(teacher), strict=False)
        asked = [judgment for judgment in corpus.split("train") if judgment.questions]
        judgments = Random(0).sample(asked, min(len(asked), PRUNING_JUDGMENTS))
        by_question = self.featurizer.by_question([replace(j, questions=j.questions[:1]) for j in judgments])
        batch = self.collate([max(windows, key=lambda window: window.prior) for windows in by_question])
        sample = EncoderInput(
            batch.ids, batch.segments, batch.lengths, match_embeddings(batch.shared, teacher.heads.match)
        )
        prune_into(self.encoder, teacher.eval().encoder, kept_layers, sample)
        self.teachers = (teacher,)

    def loss(self, batch: WindowBatch) -> Tensor:
        if not self.teachers:
            return super().loss(batch)
        teacher = self.teachers[0].to(self.device) if self.teachers[0].device != self.device else self.teachers[0]
        with torch.no_grad(), fixed_weights(int8=True):
            teacher_states = encode(teacher.encoder, batch, teacher.heads.match)
            taught = teacher.heads(teacher_states, batch.in_passage, batch.type_features)
        states = encode(self.encoder, batch, self.heads.match)
        output = self.heads(states, batch.in_passage, batch.type_features)
        # Both are zero at padding.
        states_error = (states - teacher_states).square().sum() / (sum(batch.lengths) * self.encoder.width)
        label_loss = typed_loss(output, batch) + tagging_loss(output, batch)
        return distillation_loss(output, taught, batch) + STATES_WEIGHT * states_error + LABEL_WEIGHT * label_loss

    def predict_step(self, batch: WindowBatch) -> list[WindowOutput]:
        with fixed_weights(self.int8):
            return super().predict_step(batch)


def _outside_encoder(reader: CjrcReader) -> dict[str, Tensor]:
    return {name: weight for name, weight in reader.state_dict().items() if not name.startswith("encoder.")}


def nearest_miss(questions: Sequence[str], text: str) -> str:
    """Return the yes-or-no question of which a sentence of the text has much of the predicate, but not all."""
    sentences = [bigrams(sentence) for sentence in text.split("。")]

    def distance(question: str) -> float:
        asked = bigrams(subject_and_predicate(question)[1])
        return abs(max(len(asked & sentence) for sentence in sentences) / max(len(asked), 1) - NEAR_MISS_SHARE)

    return min(questions, key=distance)


def unlabelled_questions(
    labelled: Sequence[Judgment], texts: Sequence[Judgment], count: int, seed: int
) -> list[Judgment]:
    """Put `count` of the labelled questions to `texts` of their own field of law, with no answers.

    Most are yes-or-no questions that the text nearly answers, since those draw a student's false yeses.
    """
    rng, asked = Random(seed), {field: dict[str, None]() for field in (False, True)}
    for judgment in labelled:
        asked[is_criminal(judgment)] |= dict.fromkeys(question.text for question in judgment.questions)
    pools = {field: list(questions) for field, questions in asked.items()}
    yes_or_no = {field: list(filter(YES_NO_MARKER.search, questions)) for field, questions in pools.items()}

    def question_for(judgment: Judgment) -> str:
        field = is_criminal(judgment)
        if yes_or_no[field] and rng.random() < YES_OR_NO_SHARE:
            return nearest_miss(rng.choices(yes_or_no[field], k=CANDIDATES), judgment.text)
        return rng.choice(pools[field])

    texts = [judgment for judgment in texts if pools[is_criminal(judgment)]]
    return [
        replace(judgment, questions=(Question(f"unlabelled-{number}", question_for(judgment), ()),))
        for number, judgment in enumerate(rng.choices(texts, k=count) if texts else ())
    ]


class DistillationDataModule(CjrcDataModule):
    """The labelled windows, and others that only the teacher labels.

    Args:
        unlabelled: the further windows, as a share of the labelled ones. Each puts a training question to one of
            `data.unlabelled`'s whole judgments, or if there are none, to a training judgment.
    """

    version = 2

    def __init__(
        self, corpus: Corpus, model: FastReader, seed: int, unlabelled: NonNegative = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(corpus, model, seed, **kwargs)
        self.unlabelled = unlabelled

    def training_examples(self) -> list[QuestionWindow]:
        examples, labelled = super().training_examples(), self.corpus.split("train")
        if not getattr(self.model, "teachers", ()):
            return examples
        whole = self.corpus.unlabelled_judgments() if isinstance(self.corpus, CjrcFiles) else []
        asked = unlabelled_questions(labelled, whole or labelled, round(self.unlabelled * len(examples)), self.seed)
        added = [max(windows, key=lambda w: w.prior) for windows in self.featurizer.for_training().by_question(asked)]
        self.counts["unlabelled_windows"] = len(added)
        return examples + added
