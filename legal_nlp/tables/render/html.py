"""A table's `report.html`, and the index of all tables. Each is one file, with no script and nothing to fetch."""

import base64
import logging
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from legal_nlp.errors import UserError
from legal_nlp.files import write_text
from legal_nlp.tables.folders import is_copy
from legal_nlp.tables.render import highlight, layout, plots
from legal_nlp.tables.render.examples import Examples
from legal_nlp.tables.spec import list_specs
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Claim, Table, read_table

log = logging.getLogger(__name__)

POINTS = 60  # on a curve of the loss
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


class Drawn(NamedTuple):
    """Places from 0 to 100, on a scale of the claim's own."""

    threshold: float
    low: float
    mean: float
    high: float
    published: float | None


def _drawn(claim: Claim) -> Drawn | None:
    if claim.interval is None or claim.difference is None:
        return None
    values = [claim.margin, claim.interval[0], claim.difference, claim.interval[1], claim.published]
    reach = max(abs(value - claim.margin) for value in values if value is not None) or 1.0
    places: list[Any] = [
        None if value is None else round(50 + 46 * (value - claim.margin) / reach, 1) for value in values
    ]
    return Drawn(*places)


def _image(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(_NOT_IN_XML.sub(" ", svg).encode()).decode()


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("legal_nlp.tables.render")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"image": _image, "drawn": _drawn, "claim_line": layout.claim_line}
    environment.filters |= {"marked_text": highlight.marked_text, "marked_prediction": highlight.marked_prediction}
    return environment


def _curves(runs: Mapping[str, StoredRun]) -> dict[str, str]:
    """By title. Rows that share their fit share a line."""
    losses: dict[str, list[tuple[float, float]]] = {}
    scores: dict[str, dict[str, list[tuple[float, float]]]] = {}
    drawn: set[str] = set()
    for row, run in runs.items():
        if run.fit in drawn:
            continue
        drawn.add(run.fit)
        history = run.read(run.fit, "metrics.json")
        if own := history.get("losses"):
            parts = np.array_split(np.array([*enumerate(own, start=1)]), min(POINTS, len(own)))
            losses[row] = [tuple(part.mean(axis=0)) for part in parts]
        name = f"validation/{run.task.main_metric}"
        if len(points := [(each["epoch"], each[name]) for each in history.get("validations", []) if name in each]) > 1:
            scores.setdefault(name, {})[row] = points
    charts = [("Training loss", "batch", losses), *((name, "epoch", lines) for name, lines in scores.items())]
    return {title: plots.to_svg(plots.draw_curves, title, x, lines) for title, x, lines in charts if lines}


def write_report(table: Table, runs: Mapping[str, StoredRun], examples: Examples, folders: Sequence[Path]) -> None:
    """`runs` has the first seed of each row that is in the runs folder."""
    blocks = layout.blocks(table)
    page = (
        _templates()
        .get_template("report.html")
        .render(
            table=table.shown,
            grids=[block for block in blocks if isinstance(block, layout.Grid) and block.title != layout.CLAIMS],
            notes=[block for block in blocks if isinstance(block, layout.Notes)],
            figures={plot.title: plots.to_svg(plots.draw, table, plot) for plot in table.plots},
            curves=_curves(runs),
            comparisons=examples.comparisons,
            confusions=examples.confusions,
            indexed=folders[0].parents[1].name == "tables",
        )
    )
    for folder in folders:
        write_text(folder / "report.html", page)


def write_index(tables: Path) -> None:
    """Every table in the folder, and the claims of those that are still to run."""
    measured = []
    for path in sorted(tables.glob("*/*/table.json")):
        try:
            if not is_copy(path.parent, table := read_table(path)):
                measured.append((table.shown, path.with_name("report.html").is_file() and path.parent.name))
        except UserError as error:
            log.warning("The index leaves out a table. %s", error)
    owed = {name: spec for name, spec in list_specs().items() if name not in {table.name for table, _ in measured}}
    write_text(tables / "index.html", _templates().get_template("index.html").render(measured=measured, owed=owed))
