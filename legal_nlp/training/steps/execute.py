"""Making one step: its lock, its folder, the work of its kind, and its provenance."""

import logging
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import Logger

from legal_nlp.errors import UserError
from legal_nlp.files import write_json
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.launch.machine import threads_for
from legal_nlp.training.model_code import require_file
from legal_nlp.training.saved import write_ensemble
from legal_nlp.training.steps.evaluate import CALIBRATED, as_calibrated, calibrate, evaluate, make_data
from legal_nlp.training.steps.fit import fit
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.plan import check_data
from legal_nlp.training.steps.provenance import ResourceMeter
from legal_nlp.training.steps.reasons import why_again
from legal_nlp.training.steps.store import CHECKPOINT, Store

log = logging.getLogger(__name__)


def hardware_for(step: Step, rank_info: RankInfo) -> Hardware:
    devices = step.recipe.devices
    threads = threads_for(step.recipe, sharing=len(devices.numbers) if rank_info.started_by == "job" else 1)
    return Hardware.choose(devices.accelerator, step.precision, threads, devices.numbers[rank_info.local_rank])


def _inputs(step: Step, store: Store) -> dict[str, Path]:
    return {role: store.folder(earlier) for role, earlier in step.inputs.items()}


def _work(step: Step, store: Store, meter: ResourceMeter, logger: Logger | None, rank_info: RankInfo) -> dict[str, Any]:
    """Write the step's files, and return its metrics."""
    recipe, folder, inputs, hardware = step.recipe, store.folder(step), _inputs(step, store), meter.hardware
    if step.kind == "fit":
        metrics, meter.seconds = fit(recipe, inputs, folder, hardware, logger, rank_info)
        return metrics
    if step.kind == "ensemble":
        write_ensemble([member / "model" for member in inputs.values()], folder / "model", trust_code=True)
        return {"members": len(inputs)}
    if step.prepare:
        step.prepare(recipe, folder, hardware.threads)
        return {}
    if step.maker:
        return make_data(recipe, step.maker, inputs, folder, hardware)
    if step.kind == "calibration":
        return calibrate(recipe, recipe.data.build().split("validation"), inputs["fit"], folder, hardware)
    if step.kind == "validation" and not recipe.noise and (inputs["fit"] / CALIBRATED).is_dir():
        return as_calibrated(inputs["fit"], folder)
    return evaluate(
        recipe, recipe.scored_records("test" if step.kind == "test" else "validation"), inputs["fit"], folder, hardware
    )


def make(step: Step, store: Store, logger: Logger | None, rank_info: RankInfo) -> None:
    for target in (target for node in step.code for target in node.targets):
        require_file(target)
    with store.lock(step):
        if store.finished(step):
            return
        hardware = hardware_for(step, rank_info)
        log.info("Making %s on %s in %s.", step.name, hardware.name, hardware.precision)
        if reason := why_again(step, store):
            log.info("%s", reason)
        folder = store.begin(step)
        with hardware.with_threads(), ResourceMeter(hardware) as meter:
            metrics = _work(step, store, meter, logger, rank_info)
        try:
            check_data(step)
        except UserError:
            (folder / CHECKPOINT).unlink(missing_ok=True)
            raise
        write_json(folder / "metrics.json", metrics)
        write_json(folder / "provenance.json", meter.provenance())
        store.finish(step)


def take_part(step: Step, store: Store, rank_info: RankInfo) -> None:
    """As a further process of a fit."""
    with (hardware := hardware_for(step, rank_info)).with_threads():
        fit(step.recipe, _inputs(step, store), store.folder(step), hardware, None, rank_info)
