"""Write one table, or several side by side, as a LaTeX float that goes into a paper as it is."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import stdev
from typing import NamedTuple

from legal_nlp.errors import UserError
from legal_nlp.metrics import audit
from legal_nlp.tables.render.layout import format_interval, holm_note, needs_both_ends, version_notes
from legal_nlp.tables.spec import ALL, Column, LatexStyle
from legal_nlp.tables.table import FEW_SEEDS, Cell, Claim, Row, Table
from legal_nlp.text.escaping import one_line

FIRST_LINE = r"% Needs \usepackage{booktabs}. For Chinese names, add \usepackage{ctex} and compile with xelatex."
LOWER_IS_BETTER = ("loss", "unsupported", "calls")
_MAIN_METRICS = ("f1", "joint_f1", "rouge_l", "score")
_HEADINGS = {"em": "EM", "f1": "F1", "paper_f1": "F1 (paper)", "bleu4": "BLEU-4", "yesno_accuracy": "Yes/no accuracy"}
_HEADINGS |= {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rouge_l": "ROUGE-L", "yes_no": "Yes/no"}
_GROUPED_METRIC = re.compile("(answer|support|joint)_(em|f1)")
_UNANSWERED = (audit.MISSING, audit.CUT_OFF, audit.EMPTY, audit.REFUSED, audit.REJECTED)
_DAGGER, _DOUBLE_DAGGER = r"$^\dagger$", r"$^\ddagger$"

# For the estimate of a table's width, in points.
_POINTS_PER_CM, _COLUMN_GAP, _NARROWEST_NAMES = 28.45, 8.0, 70.0
_EM = {r"\small": 9.25, r"\scriptsize": 8.0}  # Computer Modern is wider than its size when it is small

_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}"}
    | {"±": r"$\pm$", "−": "$-$", "+": "$+$", "×": r"$\times$", "…": r"\dots{}", "Δ": r"$\Delta$"}
    | {"†": r"$\dagger$", "‡": r"$\ddagger$"}
)


def _escape(text: str) -> str:
    return re.sub(r"\{-\}(?!\{-\})", "-", one_line(text).translate(_ESCAPES))  # two hyphens would become a dash


def _character_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in " .,:;[]()iljft":
        return 0.33
    return 0.78 if character in "±+−Δmw" or character.isupper() else 0.52


class _Text(NamedTuple):
    """A piece of LaTeX, with about what it prints, from which its width is estimated."""

    latex: str = ""
    plain: str = ""

    @classmethod
    def of(cls, text: str) -> "_Text":
        return cls(_escape(text), text)

    @property
    def ems(self) -> float:
        return sum(map(_character_ems, self.plain))


class _Entry(NamedTuple):
    """A cell of the float."""

    value: _Text = _Text("--", "--")
    spread: str = ""  # its interval or standard deviation, as plain text


@dataclass
class _TexColumn:
    group: _Text  # its data set, if there are several
    headings: list[_Text]  # from the top down
    entries: dict[str, _Entry] = field(default_factory=dict)  # by row
    published: dict[str, _Entry] = field(default_factory=dict)


def _label(style: LatexStyle, name: str, default: str | None = None) -> _Text:
    """Return the user's label for a row, a metric, a subset or a split. Only `raw_labels` are taken as LaTeX."""
    if name in style.raw_labels:
        return _Text(
            style.raw_labels[name], re.sub(r"\\cite\w*\{.*?\}|\\[A-Za-z]+|[{}$^_]", "", style.raw_labels[name])
        )
    return _Text.of(style.labels.get(name, name if default is None else default))


def _heading(style: LatexStyle, name: str) -> _Text:
    return _label(style, name, _HEADINGS.get(name, name.replace("_", " ").capitalize()))


def _metric_headings(style: LatexStyle, metric: str) -> list[_Text]:
    grouped = _GROUPED_METRIC.fullmatch(metric)
    if grouped and metric not in style.labels | style.raw_labels:
        return [_heading(style, part) for part in grouped.groups()]
    return [_heading(style, metric)]


def _headings(style: LatexStyle, column: Column, columns: Sequence[Column]) -> list[_Text]:
    """Return a column's headings. The split and the subset are among them only if the columns differ in those."""
    if column.name in style.labels | style.raw_labels:
        return [_label(style, column.name)]
    headings = _metric_headings(style, column.metric)
    if len({other.split for other in columns}) > 1:
        headings.insert(0, _heading(style, column.split))
    if any(other.subset for other in columns):
        headings.append(_heading(style, column.subset or ALL))
    return headings


def _difference_column(table: Table, columns: Sequence[Column]) -> Column:
    """Return the column whose differences are shown: the spec's, or the claims', or that of the task's main metric."""
    claimed = {claim.higher.column for claim in table.claims}

    def rank(column: Column) -> tuple[bool, ...]:
        chosen = column.name == table.latex.difference
        return chosen, column.subset is None, column.name in claimed, column.metric in _MAIN_METRICS

    return max(reversed(columns), key=rank)


def _is_oracle(row: Row) -> bool:
    """Return whether this is an oracle row, which has seen the references and so is never set in bold."""
    return row.name.lower().startswith("oracle")


def _best_row(rows: Iterable[Row], column: Column) -> str | None:
    """Return the row with a column's best mean. If two look equal as they are printed, neither is best."""
    means = {
        r.name: round(r.metrics[column.name].mean, 1) for r in rows if column.name in r.metrics and not _is_oracle(r)
    }
    best = (min if column.metric in LOWER_IS_BETTER else max)(means.values(), default=None)
    names = [name for name, mean in means.items() if mean == best]
    return names[0] if len(names) == 1 < len(means) else None


def _signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "−")


def _spread(cell: Cell, style: LatexStyle, both_ends: bool) -> str:
    if style.spread == "sd":
        return f"±{stdev(cell.by_seed.values()):.1f}" if len(cell.by_seed) > 1 else ""
    return "" if style.spread == "none" or cell.interval is None else format_interval(cell, both_ends)


def _paired_tests(table: Table, column: Column) -> dict[str, Claim]:
    return {test.higher.row: test for test in table.paired if test.higher.column == column.name}


def _mark(test: Claim | None) -> str:
    if test is None or test.verdict not in ("holds", "contradicted"):
        return ""
    return _DOUBLE_DAGGER if test.survives_holm else _DAGGER


def _score_entries(table: Table, column: Column) -> dict[str, _Entry]:
    cells = {row.name: row.metrics[column.name] for row in table.done_rows if column.name in row.metrics}
    both_ends = any(cell.interval and needs_both_ends(cell) for cell in cells.values())  # one style in a column
    best, tests = _best_row(table.done_rows, column), _paired_tests(table, column)
    room_for_mark = rf"\phantom{{{_DAGGER}}}" if any(map(_mark, tests.values())) else ""
    entries = {}
    for name, cell in cells.items():
        mean, mark = f"{cell.mean:.1f}", _mark(tests.get(name)) or room_for_mark
        value = _Text((rf"\textbf{{{mean}}}" if name == best else mean) + mark, mean + ("00" if mark else "."))
        entries[name] = _Entry(value, _spread(cell, table.latex, both_ends))
    return entries


def _difference_entries(table: Table, column: Column, reference: Row) -> dict[str, _Entry]:
    entries, tests = {reference.name: _Entry(_Text())}, _paired_tests(table, column)
    for row in table.done_rows:
        cell, base = row.metrics.get(column.name), reference.metrics.get(column.name)
        if row is not reference and cell and base and cell.count == base.count:
            interval = tests[row.name].interval if row.name in tests and table.latex.spread == "interval" else None
            spread = f"[{_signed(interval[0])}, {_signed(interval[1])}]" if interval else ""
            entries[row.name] = _Entry(_Text.of(_signed(cell.mean - base.mean)), spread)
    return entries


def _published_entries(table: Table, column: str, number_format: str) -> dict[str, _Entry]:
    rows = [row for row in table.rows if column in row.published] if table.latex.published else []
    return {row.name: _Entry(_Text.of(format(row.published[column], number_format))) for row in rows}


def _tex_columns(table: Table, group: _Text) -> Iterator[_TexColumn]:
    style, columns = table.latex, table.latex_columns
    for name in table.counts:
        counts = {r.name: _Entry(_Text.of(f"{r.metrics[name].mean:,.0f}")) for r in table.rows if name in r.metrics}
        yield _TexColumn(group, [_heading(style, name)], counts, _published_entries(table, name, ",.0f"))
    for column in columns:
        published = _published_entries(table, column.name, ".1f")
        yield _TexColumn(group, _headings(style, column, columns), _score_entries(table, column), published)
    if style.difference is not False and (reference := table.reference_row):
        column = _difference_column(table, columns)
        parts = _headings(style, column, columns)
        if column.subset is None and any(other.subset for other in columns):
            parts = parts[:-1] or parts
        heading = _Text(r"$\Delta$\," + " ".join(p.latex for p in parts), "Δ " + " ".join(p.plain for p in parts))
        yield _TexColumn(group, [heading], _difference_entries(table, column, reference))


# The caption


def _sentence(text: str) -> str:
    return text if text.endswith(("?", ".", "。", "？")) else f"{text}."


def _quoted(table: Table, row: str) -> str:
    return f"``{table.latex.labels.get(row, row)}''"


def _spread_sentences(table: Table) -> Iterator[str]:
    count, spread = max((len(row.seeds) for row in table.done_rows), default=1), table.latex.spread
    if spread == "sd":
        yield f"Mean ± standard deviation over {count} seeds." if count > 1 else "One seed."
    else:
        over = "documents and seeds" if count > 1 else "documents"
        intervals = f", with 95% bootstrap intervals over {over}" if spread == "interval" else ""
        yield f"Means over {count} seeds{intervals}." if count > 1 else f"One seed{intervals}."
    for row in table.rows:
        if len(row.seeds) not in (0, count):
            yield f"{_quoted(table, row.name)} has {f'{len(row.seeds)} seeds' if len(row.seeds) > 1 else 'one seed'}."


def _mark_sentences(tested: Sequence[Claim], name: str) -> Iterator[str]:
    marks = set(map(_mark, tested)) - {""}
    if not marks:
        yield f"No score differs from that of {name} in a paired bootstrap test (p < 0.05)."
        return
    yield f"†: differs from {name} in a paired bootstrap test (p < 0.05)."
    if _DOUBLE_DAGGER in marks:
        yield f"‡: does so even after Holm's correction for these {len(tested)} tests."
    elif len(tested) > 1:
        yield f"None does after Holm's correction for these {len(tested)} tests."


def _test_sentences(table: Table) -> Iterator[str]:
    if table.reference_row is None:
        return
    name = _quoted(table, table.reference_row.name)
    if table.latex.difference is not False:
        yield f"Δ is the difference from {name}."
    if tested := [test for test in table.paired if test.verdict != "untested"]:
        yield from _mark_sentences(tested, name)
    few = dict.fromkeys(_quoted(table, test.higher.row) for test in table.paired if test.reason == FEW_SEEDS)
    if few and tested:
        yield f"A test needs three seeds, so none is made of {', '.join(few)}."
    elif few:
        yield "A test needs three seeds, so none is made."
    if table.name != "comparison" and (note := holm_note(table.claims)):  # a comparison's claims are its tests
        yield note


def _setup_sentences(table: Table) -> Iterator[str]:
    splits = {split for column in table.latex_columns for split in column.scored_splits}
    for row in table.rows:
        for problem in row.problems:
            if problem.kind in _UNANSWERED and problem.split in splits:
                yield f"For {_quoted(table, row.name)}, {problem.kind}: {problem.count:,}."
    if changes := [override for override in table.overrides or () if not override.startswith("seed=")]:
        yield f"Run with {', '.join(changes)}."
    if len(table.precisions) > 1:
        yield f"The rows ran in {' and '.join(table.precisions)}."
    yield from version_notes(table)
    if table.name == "comparison":  # its notes say how far the rows can be compared
        yield from table.notes
    if table.fictional:
        yield "The data is fictional."
    elif table.source and (table.differences or table.profile == "demo"):
        yield f"The set-up is the {table.profile} profile's, and not the paper's."


def _sentences(table: Table) -> list[str]:
    sentences = []
    if columns := table.latex_columns:
        splits = list(dict.fromkeys(split for column in columns for split in column.scored_splits))
        what = "Scores" if table.latex.columns else table.panels[0].title
        sentences.append(f"{what}, on the {' and '.join(splits)} {'splits' if len(splits) > 1 else 'split'}.")
        sentences += [*_spread_sentences(table), *_test_sentences(table)]
    return [*sentences, *_setup_sentences(table)]


def _caption(tables: Sequence[Table], groups: Sequence[_Text]) -> str:
    """Return the first table's title and what is true of all the tables, and then what is true of each alone."""
    first, by_table = tables[0], list(map(_sentences, tables))
    shared = [sentence for sentence in by_table[0] if all(sentence in own for own in by_table)]
    parts = [first.latex.raw_caption or _escape(_sentence(first.title)), *map(_escape, shared)]
    for group, own in zip(groups, by_table, strict=True):
        if alone := [sentence for sentence in own if sentence not in shared]:
            parts += [rf"\emph{{{group.latex}:}}", *map(_escape, alone)]
    return " ".join(parts)


# The layout


def _heading_paths(columns: Sequence[_TexColumn]) -> list[tuple[_Text, ...]]:
    """Return each column's headings, one for each line of the header. A column with fewer has them at the bottom."""
    depth = max(len(column.headings) for column in columns)
    return [
        (*[column.group][: bool(column.group.latex)], *[_Text()] * (depth - len(column.headings)), *column.headings)
        for column in columns
    ]


def _header(columns: Sequence[_TexColumn]) -> Iterator[str]:
    paths = _heading_paths(columns)
    for level in range(len(paths[0]) - 1):
        cells, rules, first = [""], [], 2
        for path, members in groupby(path[: level + 1] for path in paths):
            span = len(list(members))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{path[-1].latex}}}")
            if path[-1].latex:
                rules.append(rf"\cmidrule(lr){{{first}-{first + span - 1}}}")
            first += span
        yield " & ".join(cells) + r" \\"
        yield "".join(rules)
    yield " & ".join(["", *(rf"\multicolumn{{1}}{{c}}{{{path[-1].latex}}}" for path in paths)]) + r" \\"


class _Layout(NamedTuple):
    size: str
    stacked: bool  # the spreads have a line of their own, below the values

    def numbers_width(self, columns: Sequence[_TexColumn]) -> float:
        em, total = _EM[self.size], 0.0
        for column in columns:
            values = em * max((entry.value.ems for entry in column.entries.values()), default=1)
            spreads = _EM[r"\scriptsize"] * max((_Text.of(e.spread).ems for e in column.entries.values()), default=0)
            cells = max(values, spreads) if self.stacked else values + spreads + 2
            total += max(cells, em * column.headings[-1].ems) + _COLUMN_GAP
        return total + _COLUMN_GAP


def _choose_layout(columns: Sequence[_TexColumn], names: Iterable[_Text], width_cm: float) -> tuple[_Layout, str]:
    """Return the most open layout that fits the width, and the specifier of the names' column."""
    longest = max((name.ems for name in names), default=0)
    layouts = [_Layout(r"\small", False), _Layout(r"\small", True), _Layout(r"\scriptsize", True)]
    for layout in layouts:
        room = width_cm * _POINTS_PER_CM - layout.numbers_width(columns)
        needed = longest * _EM[layout.size]
        if room >= needed:
            return layout, "l"
        if layout.stacked and room >= max(needed / 3, _NARROWEST_NAMES):  # they wrap
            break
    return layout, "l" if needed <= _NARROWEST_NAMES else f"p{{{max(room, _NARROWEST_NAMES):.0f}pt}}"


def _inline(entry: _Entry, column: _TexColumn) -> str:
    """Return a value with its spread. Spreads are padded to one width, so that the values line up."""
    widest = max((other.spread for other in column.entries.values()), key=len, default="")
    if not widest or not entry.value.latex:
        return entry.value.latex
    padding = "0" * (len(widest) - len(entry.spread)) if entry.spread else _escape(widest)
    spread = _escape(entry.spread) + (rf"\phantom{{{padding}}}" if padding else "")
    return rf"{entry.value.latex}\,{{\scriptsize {spread}}}"


def _lines(name: str, entries: Sequence[_Entry], columns: Sequence[_TexColumn], layout: _Layout) -> str:
    """Return a row of the tabular."""
    cells = []
    for entry, column in zip(entries, columns, strict=True):
        if not layout.stacked:
            cells.append(_inline(entry, column))
        elif entry.spread:
            cells.append(rf"\stacked{{{entry.value.latex}}}{{{_escape(entry.spread)}}}")
        else:
            cells.append(entry.value.latex)
    return " & ".join([name, *cells]) + (r" \\ \addlinespace[2pt]" if layout.stacked else r" \\")


def _row_labels(tables: Sequence[Table], names: Iterable[str]) -> dict[str, _Text]:
    """Return each row's label, from the first table that gives it one."""
    styles = [table.latex for table in tables]
    return {n: _label(next((s for s in styles if n in s.labels | s.raw_labels), styles[0]), n) for n in names}


def to_latex(*tables: Table) -> str:
    """Return a float with the rows that ran. Several tables stand side by side, with their rows matched by name."""
    tables = tuple(table.for_display() for table in tables)
    groups = [_Text.of(t.latex.data_set or t.name) if len(tables) > 1 else _Text() for t in tables]
    if len(set(groups)) < len(groups):
        raise UserError("Two of these tables have one name. Give each its own `latex.data_set`.")
    columns = [column for table, group in zip(tables, groups, strict=True) for column in _tex_columns(table, group)]
    names = _row_labels(tables, (row.name for table in tables for row in table.done_rows))
    published = _row_labels(tables, (name for column in columns for name in column.published))
    layout, name_column = _choose_layout(columns, [*names.values(), *published.values()], tables[0].latex.width)
    prefix = "" if name_column == "l" else r"\raggedright "

    def body(labels: dict[str, _Text], entries: Sequence[dict[str, _Entry]]) -> list[str]:
        return [
            _lines(prefix + label.latex, [own.get(name, _Entry()) for own in entries], columns, layout)
            for name, label in labels.items()
        ]

    lines = [r"\toprule", *_header(columns), r"\midrule", *body(names, [column.entries for column in columns])]
    if published:
        lines += [r"\midrule", rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{\emph{{As published}}}} \\"]
        lines += body(published, [column.published for column in columns])
    stacking = r"  \def\stacked#1#2{\begin{tabular}[t]{@{}c@{}}#1\\[-2pt]\scriptsize#2\end{tabular}}"
    label = re.sub("[^A-Za-z0-9]+", "-", "-".join(table.name for table in tables)).strip("-")
    return "\n".join(
        [
            FIRST_LINE,
            r"\begin{table}[t]",
            rf"  \centering{layout.size}\setlength{{\tabcolsep}}{{4pt}}",
            *[stacking][: layout.stacked],
            rf"  \caption{{{_caption(tables, groups)}}}",
            rf"  \label{{tab:{label}}}",
            r"  \smallskip",
            rf"  \begin{{tabular}}{{{name_column}{('c' if layout.stacked else 'r') * len(columns)}}}",
            *(f"    {line}" for line in [*lines, r"\bottomrule"]),
            r"  \end{tabular}",
            "\\end{table}\n",
        ]
    )
