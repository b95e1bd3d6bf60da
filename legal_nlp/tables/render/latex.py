"""A table as a LaTeX float that goes into a paper as it is."""

import re

from legal_nlp.data.task import Split
from legal_nlp.tables.render.layout import heading, spread
from legal_nlp.tables.spec import Panel
from legal_nlp.tables.table import Cell, Row, Table
from legal_nlp.text.escaping import one_line

LOWER_IS_BETTER = ("loss", "unsupported", "calls")
_WIDEST = 78  # characters that fit across a page in \small

_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}"}
    | {"±": r"$\pm$", "−": "$-$", "×": r"$\times$", "…": r"\dots{}"}
)


def _text(text: str) -> str:
    return re.sub(r"\{-\}(?!\{-\})", "-", one_line(text).translate(_ESCAPES))  # two hyphens would become a dash


def _figure(cell: Cell | None, best: float | None) -> str:
    if cell is None:
        return "--"
    if cell.interval is None:
        return f"{cell.mean:,.0f}"
    mean = rf"\textbf{{{cell.mean:.1f}}}" if round(cell.mean, 1) == best else f"{cell.mean:.1f}"
    return rf"{mean}\,{{\scriptsize {_text(spread(cell))}}}"


def _is_bound(row: Row) -> bool:
    """It has seen the references, so it is no rival."""
    return row.name.lower().startswith("oracle")


def _best(rows: list[Row], column: str) -> float | None:
    """As it is printed, so that rows which look equal are both bold."""
    means = [round(row.metrics[column].mean, 1) for row in rows if column in row.metrics and not _is_bound(row)]
    choose = min if any(part in LOWER_IS_BETTER for part in column.split("/")[1:2]) else max
    return choose(means) if len(means) > 1 else None


def _caption(table: Table, panel: Panel | None, split: Split) -> str:
    sentences = [table.title if table.title.endswith(("?", ".")) else f"{table.title}."]
    if panel:
        count = len(table.seeds)
        seeds = f"Means over {count} seeds" if count > 1 else "One seed"
        over = "documents and seeds" if count > 1 else "documents"
        sentences += [f"{panel.title}, on the {split} split.", f"{seeds}, with 95% bootstrap intervals over {over}."]
        sentences += [f"{row.name} has {len(row.seeds)}." for row in table.rows if [] != row.seeds != table.seeds]
    if changes := [each for each in table.overrides or () if not each.startswith("seed=")]:
        sentences.append(f"Run with {', '.join(changes)}.")
    if len(table.precisions) > 1:
        sentences.append(f"The rows ran in {' and '.join(table.precisions)}.")
    if table.name == "comparison":  # its notes say how far the rows can be compared
        sentences += table.notes
    if table.profile == "demo":
        sentences.append("The data is fictional.")
    elif table.source and table.differences:
        sentences.append(f"The set-up is the {table.profile} profile's, and not the paper's.")
    return " ".join(sentences)


def to_latex(table: Table) -> str:
    """Its first panel, on the last of that panel's splits, with the rows that ran."""
    panel = next(iter(table.panels), None)
    split: Split = panel.splits[-1] if panel else "validation"
    columns = {c.name: heading(panel, c) for c in panel.columns(split)} if panel else {c: c for c in table.counts}
    rows = [row for row in table.rows if row.status == "done"]
    lines = [["", *map(_text, columns.values())]]
    lines += [
        [_text(row.name), *(_figure(row.metrics.get(c), None if _is_bound(row) else _best(rows, c)) for c in columns)]
        for row in rows
    ]
    header, *body = ("    " + " & ".join(line) + r" \\" for line in lines)
    figures = sum(max(len(name), 9) + 2 for name in columns.values())
    wide = figures + max((len(row.name) for row in rows), default=0) > _WIDEST
    names = rf"p{{{max(1 - figures / _WIDEST, 0.15):.2f}\linewidth}}" if wide else "l"
    size = r"\scriptsize" if figures > 0.85 * _WIDEST else r"\small"
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}, and ctex for Chinese names.",
            r"\begin{table}[t]",
            rf"  \centering{size}\setlength{{\tabcolsep}}{{4pt}}",
            rf"  \caption{{{_text(_caption(table, panel, split))}}}",
            rf"  \label{{tab:{re.sub('[^A-Za-z0-9]+', '-', table.name).strip('-')}}}",
            rf"  \begin{{tabular}}{{{names}{'r' * len(columns)}}}",
            *(r"    \toprule", header, r"    \midrule", *body, r"    \bottomrule"),
            r"  \end{tabular}",
            "\\end{table}\n",
        ]
    )
