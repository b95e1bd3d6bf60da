"""Write a table's `report.html` and the index of all tables. Each is one file, with no script and nothing to fetch."""

import base64
import logging
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import jinja2
import numpy as np

from legal_nlp.errors import UserError
from legal_nlp.files import write_text
from legal_nlp.tables.folders import is_copy
from legal_nlp.tables.render import highlight, layout, plots
from legal_nlp.tables.render.examples import compare_rows, read_predictions
from legal_nlp.tables.spec import list_specs
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Claim, Table, read_table

log = logging.getLogger(__name__)

LOSS_POINTS = 60
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


def _positions(claim: Claim) -> dict[str, float | None] | None:
    """Return where to draw a claim's values, from 0 to 100 on a scale of its own with the threshold in the middle."""
    if claim.interval is None or claim.difference is None:
        return None
    low, high = claim.interval
    values = {
        "threshold": claim.margin,
        "low": low,
        "mean": claim.difference,
        "high": high,
        "published": claim.published,
    }
    reach = max(abs(value - claim.margin) for value in values.values() if value is not None) or 1.0
    return {
        name: None if value is None else round(50 + 46 * (value - claim.margin) / reach, 1)
        for name, value in values.items()
    }


def _image(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(_NOT_IN_XML.sub(" ", svg).encode()).decode()


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("legal_nlp.tables.render")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"image": _image, "positions": _positions, "claim_line": layout.claim_line}
    environment.filters |= {"marked_text": highlight.marked_text, "marked_prediction": highlight.marked_prediction}
    return environment


def _curves(first_seeds: Mapping[str, StoredRun]) -> dict[str, str]:
    """Return the plots of the loss and of the validation metric as SVG, by title. Rows with one fit share a line."""
    losses: dict[str, list[tuple[float, float]]] = {}
    scores: dict[str, dict[str, list[tuple[float, float]]]] = {}
    drawn_fits = set()
    for row, run in first_seeds.items():
        if run.fit in drawn_fits:
            continue
        drawn_fits.add(run.fit)
        history = run.read(run.fit, "metrics.json")
        if by_batch := list(enumerate(history.get("losses", []), start=1)):
            parts = np.array_split(np.array(by_batch), min(LOSS_POINTS, len(by_batch)))
            losses[row] = [tuple(part.mean(axis=0)) for part in parts]
        metric = f"validation/{run.task.main_metric}"
        points = [(point["epoch"], point[metric]) for point in history.get("validations", []) if metric in point]
        if len(points) > 1:
            scores.setdefault(metric, {})[row] = points
    charts = [("Training loss", "batch", losses), *((metric, "epoch", lines) for metric, lines in scores.items())]
    return {title: plots.to_svg(plots.draw_curves, title, x, lines) for title, x, lines in charts if lines}


def to_html(table: Table, svgs: Mapping[str, str], first_seeds: Mapping[str, StoredRun], links_to_index: bool) -> str:
    """Return a table's report, given its plots by name, and the first seed of each row that is in the runs folder."""
    blocks, predictions = layout.blocks(table), read_predictions(first_seeds)
    confusions = (layout.confusion_grid(row, predicted.type_counts()) for row, predicted in predictions.items())
    template = _templates().get_template("report.html")
    return template.render(
        table=table.for_display(),
        notice=layout.demo_notice(table),
        grids=[block for block in blocks if isinstance(block, layout.Grid) and block.title != layout.CLAIMS],
        notes=[block for block in blocks if isinstance(block, layout.Notes)],
        figures={plot.title: svgs[plot.name] for plot in table.plots},
        curves=_curves(first_seeds),
        comparisons=compare_rows(table, predictions, pictures=2),
        confusions=list(filter(None, confusions)),
        indexed=links_to_index,
    )


def write_index(tables: Path) -> None:
    """Write the page that lists every table in the folder, and the claims of the shipped ones that have not run."""
    measured = []
    for path in sorted(tables.glob("*/*/table.json")):
        try:
            table = read_table(path)
        except UserError as error:
            log.warning("The index leaves out a table. %s", error)
            continue
        if not is_copy(path.parent, table):
            measured.append(
                (table.for_display(), path.parent.name if path.with_name("report.html").is_file() else None)
            )
    not_run = {name: spec for name, spec in list_specs().items() if all(name != table.name for table, _ in measured)}
    page = _templates().get_template("index.html").render(measured=measured, not_run=not_run)
    write_text(tables / "index.html", page)
