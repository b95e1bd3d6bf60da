"""Running one step: its lock, its folder, the work of its kind, and its provenance."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import Logger

from legal_nlp.errors import UserError
from legal_nlp.files import checksums_in, write_json
from legal_nlp.source import tracing
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.launch.machine import threads_for
from legal_nlp.training.model_code import require_file
from legal_nlp.training.recipe import Folders
from legal_nlp.training.saved import write_ensemble
from legal_nlp.training.steps.evaluate import CALIBRATED, calibrate, copy_calibrated_scores, evaluate, make_data
from legal_nlp.training.steps.fit import fit, fit_untrained
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.identity import by_content
from legal_nlp.training.steps.provenance import ResourceMeter
from legal_nlp.training.steps.reads import reads_of
from legal_nlp.training.steps.reuse import why_not_reused
from legal_nlp.training.steps.store import CHECKPOINT, Store

log = logging.getLogger(__name__)


def hardware_for(step: Step, rank_info: RankInfo) -> Hardware:
    """Choose this process's device, precision and thread count for a step."""
    devices = step.recipe.devices
    threads = threads_for(step.recipe, sharing=len(devices.numbers) if rank_info.started_by == "job" else 1)
    return Hardware.choose(devices.accelerator, step.precision, threads, devices.numbers[rank_info.local_rank])


def do_work(step: Step, inputs: Folders, folder: Path, hardware: Hardware) -> dict[str, Any]:
    """Write the files of any step that needs no Trainer into `folder`, and return its metrics."""
    recipe = step.recipe
    if step.kind == "fit":
        fit_untrained(recipe, inputs, folder)
        return {}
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
        return copy_calibrated_scores(inputs["fit"], folder)
    return evaluate(recipe, "test" if step.kind == "test" else "validation", inputs["fit"], folder, hardware)


def _record_reads(step: Step, store: Store) -> None:
    with checksums_in(store.cache):
        store.add_reads(step, reads_of(step))


def _check_data(step: Step, store: Store) -> None:
    """Refuse to keep a step that read other data than its name says."""
    planned = next(earlier.identity["data"] for earlier in reversed(step.steps) if "data" in earlier.identity)
    try:
        with checksums_in(store.cache):
            if by_content(step.recipe.data) != planned:
                raise UserError("A data file changed while this command ran. Run it again, to use it as it is now.")
    except UserError:
        (store.folder(step) / CHECKPOINT).unlink(missing_ok=True)
        raise


def run_step(step: Step, store: Store, logger: Logger | None, rank_info: RankInfo) -> None:
    """Run a step and store it, unless another command does so first."""
    for config in step.code:
        for target in config.targets:
            require_file(target)
    with store.lock(step):
        if store.finished(step):
            return
        hardware = hardware_for(step, rank_info)
        log.info("Making %s on %s in %s.", step.name, hardware.name, hardware.precision)
        if reason := why_not_reused(step, store):
            log.info("%s", reason)
        folder, inputs = store.begin(step), store.input_folders(step)
        with tracing.running_step(), hardware.with_threads(), ResourceMeter(hardware) as meter:
            if step.trains:
                # A checkpoint must not be resumed after a file that went into it has changed.
                on_checkpoint = partial(_record_reads, step, store)
                metrics, meter.seconds = fit(step.recipe, inputs, folder, hardware, rank_info, logger, on_checkpoint)
            else:
                metrics = do_work(step, inputs, folder, hardware)
        _record_reads(step, store)
        _check_data(step, store)
        write_json(folder / "metrics.json", metrics)
        write_json(folder / "provenance.json", meter.provenance())
        store.finish(step)


def join_fit(step: Step, store: Store, rank_info: RankInfo) -> None:
    """Run a fit on a DDP rank above 0. It writes no files."""
    hardware = hardware_for(step, rank_info)
    with hardware.with_threads():
        fit(step.recipe, store.input_folders(step), store.folder(step), hardware, rank_info)
