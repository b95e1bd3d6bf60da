"""What a fit stands on: pre-training, generated data, a first stage, or a saved model. Each is an `Upstream`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.data.task import Corpus
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.format1 import stable_id
from legal_nlp.nn.sources import Pretrained
from legal_nlp.papers import augmentation
from legal_nlp.papers.abilities import CopiesPointers, CopiesPretrained, ReadsFirstStage
from legal_nlp.training import saved
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.names import find_model

if TYPE_CHECKING:
    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.training.steps.plan import Planner

Folders = Mapping[str, Path]  # of the steps that the fit reads, by role


@dataclass(frozen=True)
class Dependencies:
    steps: dict[str, Step] = field(default_factory=dict)  # to be made first, by config key, each after its inputs
    inputs: dict[str, Step] = field(default_factory=dict)  # those that the fit reads, by role
    identity: dict[str, Any] = field(default_factory=dict)  # what else of it decides the fit's result
    code: tuple[ObjectConfig, ...] = ()  # that the fit runs for it

    def __or__(self, other: "Dependencies") -> "Dependencies":
        return Dependencies(
            self.steps | other.steps, self.inputs | other.inputs, self.identity | other.identity, self.code + other.code
        )


class Upstream(ABC):
    """It plans its steps, and then gives what they made to the fit's data, its encoder or its model."""

    @abstractmethod
    def plan(self, planner: "Planner", recipe: Recipe) -> Dependencies: ...

    def recipes(self) -> Sequence[Recipe]:
        """The fits whose result reaches the model."""
        return ()

    def corpus(self, corpus: Corpus, folders: Folders) -> Corpus:
        return corpus

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder | None":
        """One to take the place of the config's."""
        return None

    def init_weights(self, model: Any, folders: Folders) -> None:  # noqa: B027
        """Change the untrained model."""

    def init_datamodule(self, datamodule: Any, folders: Folders) -> None:  # noqa: B027
        """Change the DataModule, before it has read anything."""

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        """The saved models whose weights carry over, and with them what they were trained on."""
        return ()


def _require_training(recipe: Recipe, mend: str) -> None:
    if not recipe.is_trained:
        raise UserError(f"This model is a rule, and is not trained. {mend}")


@dataclass(frozen=True)
class Pretraining(Upstream):
    """A fit on other data, whose encoder carries over."""

    fit: Recipe

    def plan(self, planner: "Planner", recipe: Recipe) -> Dependencies:
        _require_training(recipe, "Give pretraining=none.")
        step = planner.fit(self.fit)
        return Dependencies({"pretraining": step}, {"pretraining": step})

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
class Augmentation(Upstream):
    """For each maker, a fit, and then a step that makes data with that model."""

    node: ObjectConfig
    makers: dict[str, ObjectConfig]
    fits: dict[str, Recipe]

    @cached_property
    def _mixing(self) -> augmentation.Augmentation:
        return self.node.build()

    def plan(self, planner: "Planner", recipe: Recipe) -> Dependencies:
        _require_training(recipe, "Give augmentation=none.")
        steps: dict[str, Step] = {}
        made: dict[str, Step] = {}
        for name, maker in self.makers.items():
            steps[f"{maker.key}.fit"] = fit = planner.fit(self.fits[name])
            on_our_data = replace(fit.recipe, data=recipe.data)
            steps[maker.key] = made[name] = planner.data(on_our_data, maker, {"fit": fit, **made})
        identity = {"augmentation": {"_target_": stable_id(self.node.target), **self._mixing.identity()}}
        return Dependencies(steps, {name: made[name] for name in self._mixing.reads()}, identity, (self.node,))

    def recipes(self) -> Sequence[Recipe]:
        return [self.fits[name] for name in self._mixing.reads()]

    def corpus(self, corpus: Corpus, folders: Folders) -> Corpus:
        return self._mixing.apply(corpus, folders)


@dataclass(frozen=True)
class FirstStage(Upstream):
    """A fit for each fold of the training data, whose output the model reads."""

    folds: Sequence[Recipe]

    def plan(self, planner: "Planner", recipe: Recipe) -> Dependencies:
        if not recipe.model.class_info.implements(ReadsFirstStage):
            raise UserError("This model reads no other model's output. Give first_stage=none.")
        inputs = {f"fold_{number}": planner.fit(fold) for number, fold in enumerate(self.folds)}
        return Dependencies({f"first_stage.{role}": step for role, step in inputs.items()}, inputs)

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
    _MEND = "Give the experiment, the profile and the model's keys that it was trained with."

    @cached_property
    def _folder(self) -> Path:
        return find_model(self.name, self.runs)

    def plan(self, planner: "Planner", recipe: Recipe) -> Dependencies:
        _require_training(recipe, "Leave out start_from.")
        if planner.without_files:
            return Dependencies(identity={"start_from": self.name})
        theirs, ours = (
            saved.class_name(self._folder),
            [path.rpartition(".")[2] for path in recipe.model.class_info.lineage],
        )
        if theirs not in ours:
            raise UserError(f"start_from is a {theirs}, and this config trains a {ours[0]}. {self._MEND}")
        return Dependencies(identity={"start_from": saved.model_checksum(self._folder)})

    def encoder(self, recipe: Recipe, folders: Folders) -> "Encoder":
        return saved.read_original_encoder(self._folder)

    def init_weights(self, model: Any, folders: Folders) -> None:
        saved.start_from(model, self._folder, self._MEND)

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        return [self._folder]


@dataclass(frozen=True)
class StartFromPublished(Upstream):
    """A question-answering model of `transformers`, whose encoder and pointers carry over."""

    name: str  # its folder, or its name on the hub

    def plan(self, planner: "Planner", recipe: Recipe) -> Dependencies:
        _require_training(recipe, "Leave out start_from.")
        if not recipe.model.class_info.implements(CopiesPointers):
            raise UserError(
                f"{recipe.model.target.rpartition('.')[2]} cannot start from the transformers model {self.name}. "
                "Give experiment=cjrc or cjrc_best, or train on its encoder alone, as encoder.name."
            )
        return Dependencies(identity={"start_from": Pretrained(self.name).checksums().get("name", self.name)})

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
        return [Path(self.name)]  # which has no record, so what it was trained on stays unknown
