"""The files of results that a command was asked for. An earlier result is replaced only by a whole new one."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.files import check_output, create_like, move_into_place
from legal_nlp.inference.batch import BatchJob, Processed
from legal_nlp.inference.output.writers import Writer

log = logging.getLogger(__name__)
Outputs = Mapping[Path, type[Writer]]


def unfinished(path: Path) -> Path:
    """Return where the results are until the last has been written."""
    return path.with_suffix(f".unfinished{path.suffix}")


def check_outputs(outputs: Outputs, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, a path that holds anything but earlier results. It may lie among the documents."""
    files = [path for path in inputs if not path.is_dir()]
    for path, writer in outputs.items():
        if path.suffix.lower() not in writer.suffixes:
            raise UserError(f"--{writer.suffixes[0][1:]} {path}: name a file that ends in {writer.suffixes[0]}.")
        writer.check_installed()
        for target in (path, unfinished(path)):
            check_output(target, files)
            if target.exists() and not writer.is_result(target):
                raise UserError(f"{target} has more than earlier results, and would be lost. Name a new file.")


def write_results(results: Iterable[Processed[Any]], outputs: Outputs, batch: BatchJob[Any], with_ids: bool) -> None:
    """Write results to each output's unfinished file, and then put those in place.

    Nothing is touched until a document has a result, since a mistyped path or column must not cost earlier results.
    Nor are those replaced if the rest of a collection could not be read.
    """
    writers: list[Writer] = []
    waiting: list[Processed[Any]] = []
    is_whole = True
    with ExitStack() as stack:
        for processed in results:
            is_whole &= not processed.document.loses_rest
            if not outputs:
                continue
            waiting.append(processed)
            if not writers and processed.result is None:
                continue
            for path in () if writers else outputs:
                path.parent.mkdir(parents=True, exist_ok=True)
                create_like(unfinished(path), path)
                writers.append(outputs[path](unfinished(path), batch, with_ids))
                stack.callback(writers[-1].close)
            for writer in writers:
                for ready in waiting:
                    writer.add(ready)
            waiting.clear()
    for path in outputs:
        if not writers:
            log.info("No document was read, so %s was not written.", path)
        elif is_whole or not path.exists():
            move_into_place(unfinished(path), path)
            log.info("Wrote %s.", path)
        else:
            log.error("A collection could not be read to its end, so the earlier %s is kept.", path)
            log.error("The rows that were read are in %s.", unfinished(path))
