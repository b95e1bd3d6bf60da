"""A table's plots, as SVG. Labels stay text, so that the viewer's fonts draw Chinese."""

import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from legal_nlp.files import replacing
from legal_nlp.tables.spec import Place, Plot
from legal_nlp.tables.table import Table

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "legal-nlp",  # the same table gives the same file
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw(table: Table, plot: Plot) -> Figure:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    cells = {Place(row.name, column): cell for row in table.rows for column, cell in row.metrics.items()}
    lines, places = [], plot.points(row.name for row in table.rows)
    for line in places.values():
        points = {x: cells[line[x]] for x in sorted(line) if line[x] in cells}
        lines += axes.plot(list(points), [cell.mean for cell in points.values()], marker="o")
        low, high = ([cell.interval[side] for cell in points.values() if cell.interval] for side in (0, 1))
        axes.fill_between(list(points), low, high, color=lines[-1].get_color(), alpha=0.15, linewidth=0)
    axes.legend(lines, list(places), frameon=False)
    axes.set(xlabel=plot.x, ylabel=plot.column, xticks=sorted({x for line in places.values() for x in line}))
    data = ", fictional data" if table.profile == "demo" else ""
    seeds = ", ".join(map(str, table.seeds))
    axes.set_title(f"Profile: {table.profile}{data}. Seeds: {seeds}. Bands: 95% intervals.", fontsize="small")
    figure.suptitle(plot.title)
    return figure


def write_plots(table: Table, folder: Path) -> None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for plot in table.plots:
            with replacing(folder / f"{plot.name}.svg") as scratch:
                draw(table, plot).savefig(scratch, format="svg", metadata={"Date": None, "Creator": None})
