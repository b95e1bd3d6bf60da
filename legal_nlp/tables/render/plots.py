"""Draw a table's plots as SVG. Labels stay text, so that the viewer's fonts draw Chinese."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from legal_nlp.tables.spec import CellRef, Plot
from legal_nlp.tables.table import Cell, Table

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "legal-nlp",  # the same table gives the same file
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _line(axes: Axes, cells: dict[float, Cell]) -> Any:
    (line,) = axes.plot(list(cells), [cell.mean for cell in cells.values()], marker="o")
    low, high = ([cell.interval[side] for cell in cells.values() if cell.interval] for side in (0, 1))
    axes.fill_between(list(cells), low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    return line


def _bars(axes: Axes, cells: dict[float, Cell], number: int, count: int) -> Any:
    width = 0.8 / count
    positions = [x + (number - (count - 1) / 2) * width for x in cells]
    bars = axes.bar(positions, [cell.mean for cell in cells.values()], width)
    low, high = ([cell.interval[side] for cell in cells.values() if cell.interval] for side in (0, 1))
    axes.vlines(positions, low, high, color="black", linewidth=1)
    return bars


def draw(table: Table, plot: Plot) -> Figure:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    cells = {CellRef(row.name, column): cell for row in table.rows for column, cell in row.metrics.items()}
    points = plot.points(row.name for row in table.rows)
    series = {name: {x: cells[line[x]] for x in sorted(line) if line[x] in cells} for name, line in points.items()}
    names = [name for name in series if series[name]]
    drawn = [
        _bars(axes, series[name], index, len(names)) if plot.bars else _line(axes, series[name])
        for index, name in enumerate(names)
    ]
    axes.set(xlabel=plot.x, ylabel=plot.column, xticks=sorted({x for line in points.values() for x in line}))
    if plot.bars:
        axes.set_xticklabels(plot.bars)
        figure.legend(drawn, names, frameon=False, loc="outside lower center", ncols=3)
    else:
        axes.legend(drawn, names, frameon=False)
    data = ", fictional data" if table.fictional else ""
    seeds = ", ".join(map(str, table.seeds))
    marks = "Lines" if plot.bars else "Bands"
    axes.set_title(f"Profile: {table.profile}{data}. Seeds: {seeds}. {marks}: 95% intervals.", fontsize="small")
    figure.suptitle(plot.title)
    return figure


def draw_curves(title: str, x: str, lines: Mapping[str, Sequence[tuple[float, float]]]) -> Figure:
    figure = Figure(figsize=(6.4, 3.4 + 0.2 * ((len(lines) + 1) // 2)), layout="constrained")
    axes = figure.subplots()
    drawn = [
        axes.plot(*zip(*points, strict=True), marker="." if len(points) < 20 else "")[0] for points in lines.values()
    ]
    axes.set(title=title, xlabel=x)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(drawn, list(lines), frameon=False, loc="outside lower center", ncols=2, fontsize="small")
    return figure


def to_svg(drawing: Callable[..., Figure], *arguments: Any) -> str:
    """Call a function that draws a figure, under our style, and return the figure as SVG."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(), io.StringIO() as file:  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        drawing(*arguments).savefig(file, format="svg", metadata={"Date": None, "Creator": None})
        return file.getvalue()
