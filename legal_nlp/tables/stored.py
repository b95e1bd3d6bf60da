"""Read a finished run from the runs folder. Its scores need no plan, and so none of its data or code."""

import contextlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
import yaml
from msgspec import Struct, structs

from legal_nlp import format1
from legal_nlp.data.cjrc import Judgment
from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Split, Task
from legal_nlp.errors import UserError
from legal_nlp.files import checksums_in, data_folder, json_sha256, read_text, runs_folder
from legal_nlp.metrics.audit import Audit
from legal_nlp.metrics.scores import Scores
from legal_nlp.papers import find_paper, papers
from legal_nlp.source.modules import is_ours
from legal_nlp.systems import MODELS
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.identity import by_content, step_name
from legal_nlp.training.steps.names import model_folder
from legal_nlp.training.steps.reads import Reads
from legal_nlp.training.steps.store import AUDIT, EPOCHS, STORED_FILE, Store, is_finished, read_identity

T = TypeVar("T")
_SPLITS: tuple[Split, ...] = ("validation", "test")


class StepCost(Struct, frozen=True, omit_defaults=True):
    """The part of a step's provenance.json that tables show."""

    seconds: float
    peak_memory_gb: float
    hardware: str
    precision: str
    threads: int
    commit: str | None = None
    peak_gpu_gb: float | None = None
    versions: dict[str, str] = {}  # by library


class SeedResult(Struct, frozen=True):
    """All that a table needs of one seed of a row. It holds ids and numbers but no text, so it can be committed."""

    scores: dict[Split, Scores]
    epochs: dict[int, Scores]  # on validation, if they were asked for
    scoring_steps: dict[Split, str] = msgspec.field(name="scoring")
    own_steps: list[str] = msgspec.field(name="own")  # those that other seeds do not share
    costs: dict[str, StepCost] = msgspec.field(name="spent")  # by step, upstream first
    generated: dict[str, float]  # what the steps that made its data report
    trained: bool  # false for a heuristic baseline, which scores the same under any seed and precision
    reads: Reads = {}  # the checksums of what a user's code opened, which its steps' names do not cover
    sampled: bool = False  # it is not trained here, but is one of many outputs that its system may give
    audits: dict[Split, Audit] = {}

    @property
    def precisions(self) -> set[str]:
        """Return the precisions that can have affected its scores."""
        return {step.precision for step in self.costs.values()} if self.trained else set()


def _with_numbered_documents(scores: Scores) -> Scores:
    """Replace each document's key by a number, since a data set may use the title as the key."""
    numbers: dict[str, str] = {}
    for item in scores.items:
        numbers.setdefault(item.document, str(len(numbers)))
    return structs.replace(scores, items=[structs.replace(i, document=numbers[i.document]) for i in scores.items])


def _portable(read: str) -> str:
    """Return the key of a file that was read, with a path from the working folder, or else only the file's name."""
    kind, _, path = read.partition(" ")
    if not Path(path).is_absolute():
        return read
    return f"{kind} {Path(path).relative_to(Path.cwd()) if Path(path).is_relative_to(Path.cwd()) else Path(path).name}"


def _with_inputs(steps: Path, names: Iterable[str]) -> list[str]:
    """Return the steps, each after all those that it depends on."""
    ordered: list[str] = []
    for name in names:
        values = (value for value in read_identity(steps / name).values() if isinstance(value, str))
        inputs = (value for value in values if value.count("-") > 1 and (steps / value).is_dir())
        ordered += [*_with_inputs(steps, inputs), name]
    return list(dict.fromkeys(ordered))


def _is_our_class(target: str) -> bool:
    return is_ours(target) and target.rpartition(".")[2][:1].isupper()


@dataclass(frozen=True)
class StoredRun:
    """The finished steps of one config."""

    root: Path  # the runs folder's steps/
    config: dict[str, Any]
    scoring_steps: dict[Split, str]
    steps: list[str]  # with all that they depend on, upstream first
    trusted: bool = True  # whether code that its files name may be run

    @classmethod
    def from_plan(cls, plan: Plan) -> Self:
        recipe = plan.fit.recipe
        scoring = {split: step.name for split, step in plan.evaluations.items()}
        return cls(recipe.runtime.runs.resolve() / "steps", recipe.config, scoring, [step.name for step in plan.steps])

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """Return the run that has `folder` as its validation or test step."""
        identity, root = read_identity(folder), folder.parent.resolve()
        names = {split: step_name(identity | {"kind": split}) for split in _SPLITS if identity.get("kind") in _SPLITS}
        scoring = {split: name for split, name in names.items() if is_finished(root / name)}
        if "validation" not in scoring:
            raise UserError(
                f"{folder} is no run with scores. Give a model's name, or the folder that `legal-nlp train` prints."
            )
        config = yaml.safe_load(read_text(root / scoring["validation"] / "config.yaml"))
        return cls(root, format1.with_current_paths(config), scoring, _with_inputs(root, scoring.values()))

    @classmethod
    def find(cls, model: str | Path, runs: Path) -> Self:
        """Return a run by its model's name or folder. One outside `runs` may be anyone's, so it must name no code."""
        run = cls.from_folder(model_folder(model, runs).resolve().parent)
        if run.root == (runs / "steps").resolve():
            return run
        objects = filter(None, map(run.object_config, ("data", "noise", "encoder")))
        foreign = [target for config in objects for target in config.targets if not _is_our_class(target)]
        if run.config["paper"] not in papers():
            foreign.append(run.config["paper"])
        if foreign:
            raise UserError(
                f"Reading {model} would run code that it names: {', '.join(foreign)}. If you trust it, set "
                "LEGAL_NLP_RUNS to the runs folder that it lies in."
            )
        return replace(run, trusted=False)

    def identity(self, step: str) -> dict[str, Any]:
        return read_identity(self.root / step)

    def read(self, step: str, file: str, shape: Any = dict[str, Any]) -> Any:
        return read_json(self.root / step / file, shape, STORED_FILE)

    def scores(self, split: Split) -> Scores:
        return self.read(self.scoring_steps[split], "scores.json", Scores)

    def object_config(self, key: str) -> ObjectConfig | None:
        return ObjectConfig.of(key, self.config[key]) if self.config.get(key) else None

    @cached_property
    def own_steps(self) -> list[str]:
        """Return the steps that other seeds do not share: its fit or an ensemble's fits, and all after them."""
        own = list(self.scoring_steps.values())
        for name in own:  # the list grows as the loop goes upstream
            for role, step in self.identity(name).items():
                if (role == "fit" or role.startswith("member_")) and step not in own:
                    own.append(step)
        return [name for name in self.steps if name in own]

    @property
    def fit(self) -> str:
        """Return the name of its fit step, or of its first member's if it is an ensemble."""
        return self.own_steps[0]

    @property
    def is_from_file(self) -> bool:
        """Return whether this is another system's file of predictions."""
        return self.identity(self.fit).get("model", {}).get("_target_") == MODELS["Predictions"]

    @property
    def cache(self) -> Path:
        """Return the folder for checksums and features. Someone else's runs folder is never written to."""
        return Store(self.root.parent if self.trusted else runs_folder()).cache

    def result(self, with_epochs: bool = False) -> SeedResult:
        identities = {name: self.identity(name) for name in self.steps}
        is_single_fit = sum(identities[name]["kind"] == "fit" for name in self.own_steps) == 1
        epochs = {}
        if with_epochs and is_single_fit and (self.root / self.fit / EPOCHS).exists():
            epochs = self.read(self.fit, EPOCHS, dict[int, Scores])
        store = Store(self.root.parent)
        data_steps = [name for name, identity in identities.items() if identity["kind"] == "data"]
        fit = identities[self.fit]
        audited = {split: step for split, step in self.scoring_steps.items() if (self.root / step / AUDIT).exists()}
        return SeedResult(
            scores={split: _with_numbered_documents(self.scores(split)) for split in self.scoring_steps},
            epochs={epoch: _with_numbered_documents(scores) for epoch, scores in epochs.items()},
            scoring_steps=self.scoring_steps,
            own_steps=self.own_steps,
            costs={name: self.read(name, "provenance.json", StepCost) for name in self.steps},
            generated={key: count for name in data_steps for key, count in self.read(name, "metrics.json").items()},
            trained=any("datamodule" in identity for identity in identities.values()),
            sampled=not fit["model"].get("fixed") if self.is_from_file else "seed" in fit and "datamodule" not in fit,
            audits={split: self.read(step, AUDIT, Audit) for split, step in audited.items()},
            reads={_portable(key): value for name in self.steps for key, value in store.reads(name).items()},
        )

    def _try_working_folders(self, attempt: Callable[[Path], T]) -> T:
        """Return `attempt(folder)` for the first folder that serves, or raise a UserError with what each lacked.

        The run's relative paths and the user's modules lay in the folder that it was started from. That is tried
        first, then the current folder, and then the one around the runs folder, in case both have moved together.
        """
        started_in = self.read(self.scoring_steps["validation"], "provenance.json").get("working_folder", "")
        errors = []
        for folder in dict.fromkeys(Path(path).resolve() for path in (started_in, "", self.root.parents[1])):
            try:
                if folder.is_dir():
                    return attempt(folder)
            except UserError as error:
                errors.append(str(error))
            except OSError as error:  # a user's class opens its files itself
                errors.append(f"In {folder}: {error}")
        raise UserError("\n".join(dict.fromkeys(errors)))

    def with_users_code(self, function: Callable[[], T]) -> T:
        """Call a function that may import the user's modules, from the folder that holds them."""
        if not self.trusted:
            return function()

        def call_in(folder: Path) -> T:
            with contextlib.chdir(folder):
                return function()

        return self._try_working_folders(call_in)

    @cached_property
    def task(self) -> Task[Any, Any]:
        return self.with_users_code(lambda: find_paper(self.config["paper"]).task)

    def _if_unchanged(self, data: ObjectConfig) -> ObjectConfig:
        with checksums_in(self.cache):
            if by_content(data) != self.identity(self.fit)["data"]:
                step = self.scoring_steps["validation"]
                raise UserError(f"The data of {step} has changed since it ran. Train it again, on the new data.")
        return data

    def _use_data_from(self, use: Callable[[ObjectConfig], T], folder: Path) -> T:
        """Find the data as if `folder` were the working folder, or else in today's data folder, and use it."""
        data = ObjectConfig.of("data", self.config["data"])
        if not data.is_ours:
            with contextlib.chdir(folder):
                return use(self._if_unchanged(data))
        for key in data.arguments.keys() & {"root", "file", "start_from"}:
            path = data.arguments[key]
            if stored_model := re.search(r"steps[/\\]([\w-]+)[/\\]model$", path or ""):
                data = data.with_arguments(**{key: str(self.root / stored_model[1] / "model")})
            elif path and (key != "file" or not data.takes("root")):  # a `file` beside a `root` starts there
                data = data.with_arguments(**{key: str(folder / Path(path).expanduser())})
        if data.takes("root"):
            with contextlib.suppress(UserError):
                data = self._if_unchanged(data.with_arguments(root=str(data_folder())))
        return use(self._if_unchanged(data))

    def with_data(self, use: Callable[[ObjectConfig], T]) -> T:
        """Call `use` on the config of the run's data, wherever that lies now. It must be unchanged."""
        return self._try_working_folders(partial(self._use_data_from, use))

    def _format1_demo(self, split: Split) -> list[Judgment] | None:
        """Return the CJRC demo's judgments as format 1 worded them, if this run was scored on those."""
        size = self.config["data"].get(split)
        if not isinstance(size, int) or self.config["paper"] != "cjrc":
            return None
        judgments = msgspec.convert(format1.demo_judgments(split)[:size], list[Judgment])
        return judgments if json_sha256(judgments) == self.identity(self.fit)["data"].get(split) else None

    def records(self, split: Split, with_noise: bool = True) -> list[Any]:
        """Return the records that the run was scored on, or raise a UserError if they are gone or have changed."""
        records = self._format1_demo(split) or self.with_data(lambda data: data.build().split(split))
        noise = self.object_config("noise")
        return self.with_users_code(noise.build).apply(records) if noise and with_noise else records

    def same_questions(self, other: "StoredRun") -> bool:
        """Return whether two runs were validated on the same questions. Two data sets may share their ids."""
        own_ids, other_ids = ([item.id for item in run.scores("validation").items] for run in (self, other))
        own_data, other_data = (run.identity(run.fit)["data"] for run in (self, other))
        if own_ids != other_ids or own_data == other_data:
            return own_ids == other_ids
        try:
            return self.records("validation", with_noise=False) == other.records("validation", with_noise=False)
        except UserError:  # the data is gone, so only a checksum of the split itself can tell them apart
            return own_data.get("validation") == other_data.get("validation")
