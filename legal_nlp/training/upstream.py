"""What a fit can start from: pre-training, generated data, a first stage, a saved model, or shared preprocessing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.data.task import Corpus
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.format1 import stable_id
from legal_nlp.nn.sources import Pretrained, Pruned
from legal_nlp.papers import augmentation
from legal_nlp.papers.abilities import (
    CopiesPointers,
    CopiesPretrained,
    LearnsFromTeacher,
    LearnsFromTexts,
    PreparesExamples,
    ReadsFirstStage,
)
from legal_nlp.source.importing import import_name
from legal_nlp.training import saved
from legal_nlp.training.recipe import Folders, ObjectConfig, Recipe, Upstream
from legal_nlp.training.steps.names import find_model

if TYPE_CHECKING:
    from legal_nlp.nn.encoder import Encoder

_MATCH_THE_MODEL = "Give the experiment, the profile and the model's keys that it was trained with."


def _require_training(recipe: Recipe, advice: str) -> None:
    if not recipe.is_trained:
        raise UserError(f"This model is a heuristic baseline, and is not trained. {advice}")


@dataclass(frozen=True)
class Pretraining(Upstream):
    """A fit on other data, whose encoder carries over."""

    fit: Recipe

    def check(self, recipe: Recipe) -> None:
        _require_training(recipe, "Give pretraining=none.")

    def recipes(self) -> Sequence[Recipe]:
        return [self.fit]

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        encoder = saved.read_encoder(folders["pretraining"] / "model")
        encoder.fast &= recipe.encoder is None or recipe.encoder.arguments.get("fast", True)
        return encoder

    def init_weights(self, model: Any, folders: Folders) -> None:
        if isinstance(model, CopiesPretrained):
            model.copy_pretrained_weights(saved.read_heads(folders["pretraining"] / "model"))

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        return [folders["pretraining"] / "model"]


@dataclass(frozen=True)
class Teacher(Upstream):
    """A fit of a larger model on the same data. The model is pruned from it, and learns to give its outputs."""

    fit: Recipe
    student: Recipe

    @cached_property
    def _source(self) -> Pruned:
        assert self.student.encoder is not None
        return self.student.encoder.build()

    def check(self, recipe: Recipe) -> None:
        is_pruned = recipe.encoder and recipe.encoder.class_info.descends_from(f"{Pruned.__module__}.Pruned")
        if not (is_pruned and recipe.model.class_info.implements(LearnsFromTeacher)):
            raise UserError("This model or its encoder takes no teacher. Give experiment=cjrc_fast, or teacher=none.")
        if recipe.config["pretraining"]:
            raise UserError("A model with a teacher starts from that teacher's weights. Give pretraining=none.")

    def recipes(self) -> Sequence[Recipe]:
        return [self.fit]

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        return self._source.shaped_from(saved.read_encoder(folders["teacher"] / "model"))

    def inherited_heads(self, folders: Folders) -> Sequence[str]:
        return list(saved.read_heads(folders["teacher"] / "model"))

    def init_weights(self, model: Any, folders: Folders) -> None:
        teacher = saved.read_model(folders["teacher"] / "model", trust_code=True)
        model.learn_from(teacher, self._source.kept_layers, self.student.data.build())

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        return [folders["teacher"] / "model"]


@dataclass(frozen=True)
class AugmentationSteps(Upstream):
    """Generated training data. Each of its stages is a fit, and then a step in which that model makes data."""

    config: ObjectConfig
    makers: dict[str, ObjectConfig]  # by stage, what makes the data
    fits: dict[str, Recipe]  # by stage, the fit of the model that it uses

    @cached_property
    def mixer(self) -> augmentation.Augmentation:
        """Return the object that mixes the generated data into the training split."""
        return self.config.build()

    def check(self, recipe: Recipe) -> None:
        _require_training(recipe, "Give augmentation=none.")

    def identity(self, recipe: Recipe, read_files: bool) -> dict[str, Any]:
        return {"augmentation": {"_target_": stable_id(self.config.target), **self.mixer.identity()}}

    def recipes(self) -> Sequence[Recipe]:
        return [self.fits[name] for name in self.mixer.reads()]

    def corpus(self, corpus: Corpus, folders: Folders) -> Corpus:
        return self.mixer.apply(corpus, folders)


@dataclass(frozen=True)
class FirstStage(Upstream):
    """A fit for each fold of the training data, whose output the model reads."""

    folds: Sequence[Recipe]

    def check(self, recipe: Recipe) -> None:
        if not recipe.model.class_info.implements(ReadsFirstStage):
            raise UserError("This model reads no other model's output. Give first_stage=none.")

    def recipes(self) -> Sequence[Recipe]:
        return self.folds[:1]

    def init_weights(self, model: Any, folders: Folders) -> None:
        models = [folders[f"fold_{number}"] / "model" for number in range(len(self.folds))]
        model.use_first_stage([saved.read_model(folder, trust_code=True) for folder in models])


@dataclass(frozen=True)
class StartFrom(Upstream):
    """A saved model, all of whose weights carry over. Only they are read, so it needs no trust."""

    name: str
    runs: Path

    @cached_property
    def _folder(self) -> Path:
        return find_model(self.name, self.runs)

    def check(self, recipe: Recipe) -> None:
        _require_training(recipe, "Leave out start_from.")

    def identity(self, recipe: Recipe, read_files: bool) -> dict[str, Any]:
        if not read_files:
            return {"start_from": self.name}
        saved_class = saved.class_name(self._folder)
        lineage = [path.rpartition(".")[2] for path in recipe.model.class_info.lineage]
        if saved_class not in lineage:
            raise UserError(f"start_from is a {saved_class}, and this config trains a {lineage[0]}. {_MATCH_THE_MODEL}")
        return {"start_from": saved.model_checksum(self._folder)}

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        return saved.read_original_encoder(self._folder)

    def inherited_heads(self, folders: Folders) -> Sequence[str]:
        return list(saved.read_heads(self._folder))

    def init_weights(self, model: Any, folders: Folders) -> None:
        saved.start_from(model, self._folder, _MATCH_THE_MODEL)

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        return [self._folder]


@dataclass(frozen=True)
class StartFromPublished(Upstream):
    """A question-answering model of `transformers`, whose encoder and span head carry over."""

    name: str  # its folder, or its name on the hub

    def check(self, recipe: Recipe) -> None:
        _require_training(recipe, "Leave out start_from.")
        if not recipe.model.class_info.implements(CopiesPointers):
            raise UserError(
                f"{recipe.model.target.rpartition('.')[2]} cannot start from the transformers model {self.name}. "
                "Give experiment=cjrc or cjrc_best, or train on its encoder alone, as encoder.name."
            )

    def identity(self, recipe: Recipe, read_files: bool) -> dict[str, Any]:
        return {"start_from": Pretrained(self.name).checksums().get("name", self.name)}

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        try:
            return Pretrained(self.name).build()
        except UnavailableError as error:
            raise UnavailableError(
                f"start_from={self.name} is not among `legal-nlp models`, and transformers cannot load it: "
                f"{str(error.__cause__).splitlines()[0]}\n"
                "Check the name and the network, or give a folder that holds the model and its tokenizer."
            ) from error

    def init_weights(self, model: Any, folders: Folders) -> None:
        model.copy_pointers(Pretrained(self.name).pointers())

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        return [Path(self.name)]  # it has no record of its training data, which therefore stays unknown


@dataclass(frozen=True)
class SharedEncoder(Upstream):
    """An encoder that learns from the training texts, as word2vec does. It learns once, with seed 0, on all cores."""

    source: ObjectConfig

    def prepare(self, recipe: Recipe, folder: Path, threads: int) -> None:
        import torch

        torch.manual_seed(0)
        self.source.build().learn(recipe.data.build().texts(), threads).save(folder / "encoder")

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        return saved.read_encoder(folders["shared_encoder"])


@dataclass(frozen=True)
class SharedExamples(Upstream):
    """A DataModule's training examples, prepared once."""

    datamodule: ObjectConfig
    settings: dict[str, Any]

    def prepare(self, recipe: Recipe, folder: Path, threads: int) -> None:
        import_name("datamodule", self.datamodule.target).prepare_examples(recipe.data.build(), folder, self.settings)

    def init_datamodule(self, datamodule: Any, folders: Folders) -> None:
        datamodule.use_prepared(folders["shared_examples"])


def _settings(model: ObjectConfig, datamodule: ObjectConfig) -> dict[str, Any]:
    given = model.class_info.parameters | datamodule.class_info.parameters
    given |= model.class_info.check(model.key, model.arguments)
    given |= datamodule.class_info.check(datamodule.key, datamodule.arguments)
    return {key: given[key] for key in datamodule.class_info.attributes["preparation_keys"] if key in given}


def shared_preparation(recipe: Recipe, pretrained: bool) -> list[Upstream]:
    """Return the preprocessing that `share_preparation=true` makes steps of, for rows and seeds to share."""
    shared: list[Upstream] = []
    if recipe.encoder and recipe.encoder.class_info.implements(LearnsFromTexts) and not pretrained:
        shared.append(SharedEncoder(recipe.encoder))
    if (datamodule := recipe.datamodule) and datamodule.class_info.implements(PreparesExamples):
        settings = _settings(recipe.model, datamodule)
        if len(settings) == len(datamodule.class_info.attributes["preparation_keys"]):  # a user's model may lack one
            shared.append(SharedExamples(datamodule, settings))
    return shared
