"""The typed records that a config is parsed into. Nothing after `training.parsing` reads the config itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from legal_nlp.data.task import Corpus, Split
from legal_nlp.errors import UserError
from legal_nlp.papers import Paper
from legal_nlp.source.class_info import ClassInfo, class_info
from legal_nlp.source.importing import import_name
from legal_nlp.source.modules import is_ours
from legal_nlp.source.signatures import is_node

if TYPE_CHECKING:
    from legal_nlp.nn.encoder import Encoder

PROFILES = ("demo", "cpu", "paper")  # from the smallest to the largest
Precision = Literal["fp32", "bf16", "fp16"]
PRECISIONS: tuple[Precision, ...] = get_args(Precision)
Accelerator = Literal["auto", "cpu", "gpu"]
Folders = Mapping[str, Path]  # the folders of the upstream steps that a fit reads, by role
TRAINED = "legal_nlp.papers.module.TrainedModule"


@dataclass(frozen=True)
class ObjectConfig:
    """A config node that describes an object: the class that its `_target_` names, and that class's arguments."""

    key: str  # where it is in the config, for error messages
    target: str
    arguments: dict[str, Any]

    @classmethod
    def of(cls, key: str, node: dict[str, Any]) -> Self:
        return cls(key, node["_target_"], {name: value for name, value in node.items() if name != "_target_"})

    @cached_property
    def class_info(self) -> ClassInfo:
        return class_info(f"{self.key}._target_", self.target)

    @cached_property
    def parts(self) -> dict[str, "ObjectConfig"]:
        """Return the arguments that describe objects themselves."""
        return {
            name: ObjectConfig.of(f"{self.key}.{name}", part) for name, part in self.arguments.items() if is_node(part)
        }

    @property
    def targets(self) -> list[str]:
        """Return its `_target_`, followed by every one that is nested in its arguments."""
        return [self.target, *_targets_in(self.arguments)]

    @property
    def is_ours(self) -> bool:
        """Return whether all of its classes are part of legal-nlp."""
        return all(map(is_ours, self.targets))

    def takes(self, argument: str) -> bool:
        return argument in self.class_info.parameters

    def with_arguments(self, **arguments: Any) -> Self:
        return replace(self, arguments=self.arguments | arguments)

    def without(self, *names: str) -> Self:
        return replace(self, arguments={name: value for name, value in self.arguments.items() if name not in names})

    def build(self, **objects: Any) -> Any:
        """Instantiate the class. Further arguments in `objects` reach it as they are, even if they are dataclasses."""
        # Imported here, so that a saved model without nested objects loads without Hydra.
        from hydra.errors import InstantiationException
        from hydra.utils import instantiate
        from omegaconf.errors import OmegaConfBaseException

        for target in self.targets:
            import_name(f"{self.key}._target_", target)  # unlike Hydra, this finds a module in the working folder
        try:
            return instantiate({"_target_": self.target, **self.arguments}, _partial_=True, _convert_="all")(**objects)
        except InstantiationException as error:
            if isinstance(error.__cause__, UserError):  # raised by a nested object
                raise error.__cause__ from None
            raise
        except OmegaConfBaseException as error:
            raise UserError(f"{self.key} has a value that Hydra cannot read: {str(error).splitlines()[0]}") from error


def _targets_in(value: Any) -> list[str]:
    if isinstance(value, list):
        return [target for item in value for target in _targets_in(item)]
    if not isinstance(value, dict):
        return []
    nested = _targets_in(list(value.values()))
    return [value["_target_"], *nested] if is_node(value) else nested


@dataclass(frozen=True)
class Devices:
    """The devices that a fit trains on."""

    accelerator: Accelerator
    numbers: tuple[int, ...]  # the indices of each node's GPUs. On a CPU, each stands for a process
    nodes: int

    @property
    def processes(self) -> int:
        return len(self.numbers) * self.nodes


@dataclass(frozen=True)
class Runtime:
    """The settings that say where and how a job runs."""

    runs: Path
    data: Path
    precision: Precision | Literal["auto"]
    auto_precision: Precision | None  # what `auto` means, once a sweep has decided it
    threads: int | None
    evaluation_tokens: int
    checkpoint_seconds: float
    force: bool
    keep_runs: bool
    only_step: str | None
    logger: ObjectConfig | None


@dataclass(frozen=True)
class Labels:
    """The names under which a job's model and its logged run are listed."""

    profile: str
    name: str | None
    table: str | None
    row: str | None


class Upstream:
    """Something that a fit starts from, such as pre-training. `training.upstream` has the kinds.

    The planner turns it into steps. Its hooks then give what those steps made to the fit's data, encoder or model.
    """

    def check(self, recipe: "Recipe") -> None:
        """Raise a UserError if the recipe's model cannot use this."""

    def identity(self, recipe: "Recipe", read_files: bool) -> dict[str, Any]:
        """Return what it adds to the hash of the fit, besides the names of its own steps."""
        return {}

    def recipes(self) -> Sequence["Recipe"]:
        """Return the upstream fits whose results reach the model."""
        return ()

    def corpus(self, corpus: Corpus, folders: Folders) -> Corpus:
        """Return the corpus to train on, given the config's."""
        return corpus

    def encoder(self, recipe: "Recipe", folders: Folders) -> "Encoder | None":
        """Return an encoder to use in place of the config's, if it has one."""
        return None

    def init_weights(self, model: Any, folders: Folders) -> None:
        """Initialise the untrained model."""

    def inherited_heads(self, folders: Folders) -> Sequence[str]:
        """Return the names of the weights outside the encoder, if `init_weights` takes them all from a saved model."""
        return ()

    def init_datamodule(self, datamodule: Any, folders: Folders) -> None:
        """Set up the DataModule, before it has read anything."""

    def earlier_models(self, folders: Folders) -> Sequence[Path]:
        """Return the saved models whose weights carry over, and whose training data therefore counts as seen."""
        return ()


@dataclass(frozen=True)
class Recipe:
    """A parsed config: one fit, what it starts from, and how it is scored."""

    paper: Paper
    paper_key: str  # as the config names it
    seed: int
    data: ObjectConfig
    model: ObjectConfig
    encoder: ObjectConfig | None  # None where the model takes none, or gets it from `start_from`
    datamodule: ObjectConfig | None  # None for a heuristic baseline
    optimizer: ObjectConfig  # an Optimization, which holds the schedule too
    trainer: ObjectConfig  # without the arguments that `devices` holds
    devices: Devices
    callbacks: tuple[ObjectConfig, ...]
    upstream: tuple[Upstream, ...]
    ensemble: int
    calibrate: bool
    lora: int | None  # the rank of the adapters that are trained in place of the encoder's weights
    noise: ObjectConfig | None
    test: bool
    runtime: Runtime
    labels: Labels
    config: dict[str, Any] = field(repr=False)  # the whole resolved config, only to be shown and stored

    @property
    def is_trained(self) -> bool:
        """Return whether the model is trained. A heuristic baseline, such as taking a text's opening, is not."""
        return self.datamodule is not None

    @property
    def optimizer_classes(self) -> list[ObjectConfig]:
        """Return the optimiser and scheduler classes that the Optimization names."""
        paths = {role: self.optimizer.arguments.get(role) for role in ("optimizer", "schedule")}
        return [ObjectConfig(role, path, {}) for role, path in paths.items() if isinstance(path, str)]

    @property
    def neutral_keys(self) -> Sequence[str]:
        """Return the names of the model's arguments that affect no result, as its class lists them."""
        return self.model.class_info.attributes.get("neutral_keys", ())

    @property
    def decoding_keys(self) -> Sequence[str]:
        """Return the names of the model's arguments that act only after the fit."""
        own = self.model.class_info.attributes.get("decoding_keys", ())
        return [*self.paper.decoding_keys, *own, *self.neutral_keys]

    @property
    def decoding(self) -> dict[str, Any]:
        """Return those arguments with their values."""
        keys = self.decoding_keys
        return {key: value for key, value in self.model.arguments.items() if key in keys}

    def scored_records(self, split: Split) -> list[Any]:
        """Return the records of a split as they are scored, which is with any `noise` applied."""
        records = self.data.build().split(split)
        return self.noise.build().apply(records) if self.noise else records

    def with_seed(self, seed: int) -> Self:
        return replace(self, seed=seed, config=self.config | {"seed": seed})
