"""A config as typed records. `training.parsing` makes them, and nothing after it reads the config."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from legal_nlp.data.task import Split
from legal_nlp.papers import Paper
from legal_nlp.source.class_info import ClassInfo, class_info
from legal_nlp.source.importing import import_name
from legal_nlp.source.modules import is_ours
from legal_nlp.source.signatures import is_node

if TYPE_CHECKING:
    from legal_nlp.training.upstream import Upstream

PROFILES = ("demo", "cpu", "paper")  # from the smallest
Precision = Literal["fp32", "bf16", "fp16"]
PRECISIONS: tuple[Precision, ...] = get_args(Precision)
Accelerator = Literal["auto", "cpu", "gpu"]
TRAINED = "legal_nlp.papers.module.TrainedModule"


@dataclass(frozen=True)
class ObjectConfig:
    """A class with its arguments, as a config's `_target_` gives one."""

    key: str  # in the config, for messages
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
        """The arguments that are nodes themselves."""
        return {
            name: ObjectConfig.of(f"{self.key}.{name}", part) for name, part in self.arguments.items() if is_node(part)
        }

    @property
    def targets(self) -> list[str]:
        """Its own, and all of those that its arguments hold."""
        return [self.target, *_targets_in(self.arguments)]

    @property
    def is_ours(self) -> bool:
        return all(map(is_ours, self.targets))

    def takes(self, argument: str) -> bool:
        return argument in self.class_info.parameters

    def with_arguments(self, **arguments: Any) -> Self:
        return replace(self, arguments=self.arguments | arguments)

    def without(self, *names: str) -> Self:
        return replace(self, arguments={name: value for name, value in self.arguments.items() if name not in names})

    def build(self, **given: Any) -> Any:
        from legal_nlp.training.config import instantiate  # a saved model answers without Hydra

        for target in self.targets:
            import_name(f"{self.key}._target_", target)  # which finds a module in the working folder
        return instantiate({"_target_": self.target, **self.arguments}, **given)


def _targets_in(value: Any) -> list[str]:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [*([value["_target_"]] if is_node(value) else []), *(t for child in children for t in _targets_in(child))]


@dataclass(frozen=True)
class Devices:
    accelerator: Accelerator
    numbers: tuple[int, ...]  # of each node's GPUs. On a CPU, each stands for a process
    nodes: int

    @property
    def processes(self) -> int:
        return len(self.numbers) * self.nodes


@dataclass(frozen=True)
class Runtime:
    """How a job runs, and what is to be made anew."""

    runs: Path
    data: Path
    precision: Precision | Literal["auto"]
    auto_precision: Precision | None  # what a sweep has settled that `auto` means
    threads: int | None
    evaluation_tokens: int
    checkpoint_seconds: float
    force: bool
    keep_runs: bool
    only_step: str | None
    logger: ObjectConfig | None


@dataclass(frozen=True)
class Labels:
    profile: str
    name: str | None
    table: str | None
    row: str | None


@dataclass(frozen=True)
class Recipe:
    """One fit, the fits before it, and how it is scored."""

    paper: Paper
    paper_key: str  # as the config names it
    seed: int
    data: ObjectConfig
    model: ObjectConfig
    encoder: ObjectConfig | None  # None where the model takes none, or gets it from `start_from`
    datamodule: ObjectConfig | None  # None for a rule
    optimizer: ObjectConfig  # an Optimization, which holds the schedule too
    trainer: ObjectConfig  # less what `devices` has
    devices: Devices
    callbacks: tuple[ObjectConfig, ...]
    upstream: tuple["Upstream", ...]
    ensemble: int
    calibrate: bool
    noise: ObjectConfig | None
    test: bool
    runtime: Runtime
    labels: Labels
    config: dict[str, Any] = field(repr=False)  # all of it, only to be shown and stored

    @property
    def is_trained(self) -> bool:
        """One that is not is a rule, such as taking a text's opening."""
        return self.datamodule is not None

    @property
    def decoding(self) -> dict[str, Any]:
        return {key: value for key, value in self.model.arguments.items() if key in self.paper.decoding_keys}

    def scored_records(self, split: Split) -> list[Any]:
        records = self.data.build().split(split)
        return self.noise.build().apply(records) if self.noise else records

    def with_seed(self, seed: int) -> Self:
        return replace(self, seed=seed, config=self.config | {"seed": seed})
