"""Write a table as a LaTeX float that goes into a paper as it is."""

import re

from legal_nlp.data.task import Split
from legal_nlp.tables.render.layout import format_interval, heading, version_notes
from legal_nlp.tables.spec import Panel
from legal_nlp.tables.table import Cell, Row, Table
from legal_nlp.text.escaping import one_line

LOWER_IS_BETTER = ("loss", "unsupported", "calls")
_PAGE_WIDTH = 78  # characters that fit across a page in \small

_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}"}
    | {"±": r"$\pm$", "−": "$-$", "×": r"$\times$", "…": r"\dots{}"}
)


def _escape(text: str) -> str:
    return re.sub(r"\{-\}(?!\{-\})", "-", one_line(text).translate(_ESCAPES))  # two hyphens would become a dash


def _format_cell(cell: Cell | None, best: float | None) -> str:
    if cell is None:
        return "--"
    if cell.interval is None:
        return f"{cell.mean:,.0f}"
    mean = rf"\textbf{{{cell.mean:.1f}}}" if round(cell.mean, 1) == best else f"{cell.mean:.1f}"
    return rf"{mean}\,{{\scriptsize {_escape(format_interval(cell))}}}"


def _is_oracle(row: Row) -> bool:
    """Return whether this is an oracle row, which has seen the references and so is never set in bold."""
    return row.name.lower().startswith("oracle")


def _best(rows: list[Row], column: str) -> float | None:
    """Return a column's best mean, rounded as it is printed so that rows which look equal are both bold."""
    means = [round(row.metrics[column].mean, 1) for row in rows if column in row.metrics and not _is_oracle(row)]
    if len(means) < 2:
        return None
    metric = column.partition("/")[2].partition("/")[0]
    return min(means) if metric in LOWER_IS_BETTER else max(means)


def _caption(table: Table, panel: Panel | None, split: Split) -> str:
    sentences = [table.title if table.title.endswith(("?", ".")) else f"{table.title}."]
    if panel:
        sentences.append(f"{panel.title}, on the {split} split.")
        if len(table.seeds) > 1:
            sentences.append(
                f"Means over {len(table.seeds)} seeds, with 95% bootstrap intervals over documents and seeds."
            )
        else:
            sentences.append("One seed, with 95% bootstrap intervals over documents.")
        sentences += [f"{row.name} has {len(row.seeds)}." for row in table.rows if row.seeds not in ([], table.seeds)]
    if changes := [override for override in table.overrides or () if not override.startswith("seed=")]:
        sentences.append(f"Run with {', '.join(changes)}.")
    if len(table.precisions) > 1:
        sentences.append(f"The rows ran in {' and '.join(table.precisions)}.")
    sentences += version_notes(table)
    if table.name == "comparison":  # its notes say how far the rows can be compared
        sentences += table.notes
    if table.fictional:
        sentences.append("The data is fictional.")
    elif table.source and (table.differences or table.profile == "demo"):
        sentences.append(f"The set-up is the {table.profile} profile's, and not the paper's.")
    return " ".join(sentences)


def to_latex(table: Table) -> str:
    """Return a float with the table's first panel, on the last of that panel's splits, and the rows that ran."""
    panel = table.panels[0] if table.panels else None
    split: Split = panel.splits[-1] if panel else "validation"
    headings = {c.name: heading(panel, c) for c in panel.columns(split)} if panel else {c: c for c in table.counts}
    rows = table.done_rows
    lines = [["", *map(_escape, headings.values())]]
    for row in rows:
        cells = (_format_cell(row.metrics.get(c), None if _is_oracle(row) else _best(rows, c)) for c in headings)
        lines.append([_escape(row.name), *cells])
    header, *body = ("    " + " & ".join(line) + r" \\" for line in lines)

    numbers_width = sum(max(len(name), 9) + 2 for name in headings.values())
    name_column = "l"
    if numbers_width + max((len(row.name) for row in rows), default=0) > _PAGE_WIDTH:  # then the names wrap
        name_column = rf"p{{{max(1 - numbers_width / _PAGE_WIDTH, 0.15):.2f}\linewidth}}"
    size = r"\scriptsize" if numbers_width > 0.85 * _PAGE_WIDTH else r"\small"
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}. For Chinese names, add \usepackage{ctex} and compile with xelatex.",
            r"\begin{table}[t]",
            rf"  \centering{size}\setlength{{\tabcolsep}}{{4pt}}",
            rf"  \caption{{{_escape(_caption(table, panel, split))}}}",
            rf"  \label{{tab:{re.sub('[^A-Za-z0-9]+', '-', table.name).strip('-')}}}",
            rf"  \begin{{tabular}}{{{name_column}{'r' * len(headings)}}}",
            *(r"    \toprule", header, r"    \midrule", *body, r"    \bottomrule"),
            r"  \end{tabular}",
            "\\end{table}\n",
        ]
    )
