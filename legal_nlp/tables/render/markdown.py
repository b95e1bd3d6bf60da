"""Write a table as Markdown. Users' text is escaped, so that it stays text."""

import re

from legal_nlp.tables.render.layout import Grid, Notes, blocks
from legal_nlp.tables.table import Table
from legal_nlp.text.escaping import one_line


def markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing, so config keys stay readable.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def markdown_block(block: Grid | Notes) -> list[str]:
    if isinstance(block, Notes):
        return [f"- {markdown_text(line)}" for line in block.lines]
    rule = ["---" if index < block.labels else "--:" for index in range(len(block.header))]
    header, *rows = ([markdown_text(cell) for cell in row] for row in [block.header, *block.rows])
    return [f"| {' | '.join(row)} |" for row in [header, rule, *rows]]


def to_markdown(table: Table) -> str:
    lines = [f"# {markdown_text(table.title)}"]
    for block in blocks(table):
        lines += ["", f"## {markdown_text(block.title)}", "", *markdown_block(block)]
    for plot in table.plots:
        lines += ["", f"![{markdown_text(plot.title)}]({plot.name}.svg)"]
    return "\n".join(lines) + "\n"
