"""From configs to the graph of steps, and from the steps still owed to waves of jobs. Nothing is run here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from legal_nlp.bounds import Count, Seed
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError, unknown
from legal_nlp.papers import find_paper
from legal_nlp.training.config import instantiate
from legal_nlp.training.identity import canonical, digest, typed

Precision = Literal["auto", "fp32", "bf16", "fp16"]
# Trainer arguments that say where and how loudly a step runs, not what comes out.
TRAINER_LOGISTICS = ("accelerator", "devices", "log_every_n_steps", "profiler")


@dataclass(frozen=True)
class Step:
    name: str  # its folder: the paper, the kind and a hash of `identity`
    identity: dict[str, Any]


def _step(identity: dict[str, Any]) -> Step:
    return Step(f"{identity['paper']}-{identity['kind']}-{digest(identity)}", identity)


@dataclass(frozen=True)
class Plan:
    """One config's steps."""

    fit: Step
    evaluations: dict[Split, Step]

    @property
    def steps(self) -> list[Step]:
        """Upstream first."""
        return [self.fit, *self.evaluations.values()]


def _by_content(where: str, node: dict[str, Any]) -> dict[str, Any]:
    """A node that names files, with their checksums in place of their paths."""
    described, checksums = canonical(where, node), instantiate(node).checksums()
    return {key: value for key, value in (described | checksums).items() if checksums.get(key, True)}


def _check(config: dict[str, Any]) -> None:
    """The values that no hashed node's signature covers."""
    typed("test", config["test"], bool)
    typed("checkpoint_seconds", config["checkpoint_seconds"], float)
    typed("threads", config["threads"], Count | None)
    typed("trainer.max_epochs", config["trainer"]["max_epochs"], Count)
    typed("trainer.accelerator", config["trainer"]["accelerator"], Literal["auto", "cpu", "gpu"])
    devices = typed("trainer.devices", config["trainer"]["devices"], int | list[int])
    if (len(devices) if isinstance(devices, list) else devices) != 1 or config["trainer"].get("num_nodes", 1) != 1:
        raise UserError("A job trains on one device. Give trainer.devices=1, or one GPU's number: trainer.devices=[2].")
    if config["logger"]:
        canonical("logger", config["logger"])


def plan(config: dict[str, Any]) -> Plan:
    """`config` is resolved. A wrong key or value is refused here, before any training."""
    paper = find_paper(config["paper"])
    if config["model"]["_target_"] not in paper.models.values():
        raise unknown(f"{paper.name} model", config["model"]["_target_"], paper.models.values())
    _check(config)
    model = canonical("model", config["model"])
    decoding = {key: model.pop(key) for key in paper.decoding_keys if key in model}
    common = {
        "paper": paper.name,
        "version": paper.version,
        "precision": typed("precision", config["precision"], Precision),
    }
    fit = _step(
        {
            "kind": "fit",
            **common,
            "seed": typed("seed", config["seed"], Seed),
            "model": model,
            "datamodule": canonical("datamodule", config["datamodule"]),
            "optimizer": canonical("optimizer", config["optimizer"]),
            "trainer": canonical("trainer", config["trainer"], without=TRAINER_LOGISTICS),
            "callbacks": [canonical(f"callbacks.{k}", node) for k, node in config["callbacks"].items() if node],
            "encoder": _by_content("encoder", config["encoder"]),
            "data": _by_content("data", config["data"]),
        }
    )
    splits: list[Split] = ["validation", "test"] if config["test"] else ["validation"]
    return Plan(
        fit,
        {s: _step({"kind": s, **common, "fit": fit.name, "decoding": decoding}) for s in splits},
    )


def waves(plans: Sequence[Plan], finished: Callable[[Step], bool]) -> list[list[int]]:
    """The indices of the plans that have work to do, grouped so that no job waits on another of its wave.

    An owed step belongs to the first plan that has it. A job runs after every job whose steps it shares.
    """
    made_in: dict[str, int] = {}
    grouped: list[list[int]] = []
    for index, job in enumerate(plans):
        owed = [step.name for step in job.steps if not finished(step)]
        own = [name for name in owed if name not in made_in]
        if own:
            wave = 1 + max((made_in[name] for name in owed if name in made_in), default=-1)
            made_in |= dict.fromkeys(own, wave)
            if wave == len(grouped):
                grouped.append([])
            grouped[wave].append(index)
    return grouped
