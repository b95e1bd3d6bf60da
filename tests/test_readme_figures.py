"""Each measurement that the READMEs quote is the recorded one."""

import re

import pytest

from legal_nlp.files import PROJECT

AUGMENTATION, BEST = (f"experiments/results/{name}/table.md" for name in ("cjrc-augmentation", "cjrc-best"))
SPEED = "docs/speed.md"
DECIMAL = r"(?<![\w.])[+-]?\d+\.\d+"
VERSIONS = r"Python 3\.\d+ \S+ 3\.\d+|glibc \d\.\d+|Ubuntu \d+\.\d+|Apache-2\.0"


def rows(file, heading):
    """Return the cells of each row of the first Markdown table after a heading."""
    text = (PROJECT / file).read_text(encoding="utf-8").replace("\\", "")
    table = re.search(r"^\|.*?(?=\n\n|\Z)", text[text.index(heading) :], re.MULTILINE | re.DOTALL)[0]
    return [[cell.strip(" *") for cell in line.strip("|").split("|")] for line in table.splitlines()]


def cell(file, heading, row, column, occurrence=0):
    header, *body = rows(file, heading)
    return [cells for cells in body if row in cells][occurrence][header.index(column)]


def recorded_figures():
    """Return the figures in the order in which the READMEs give them."""
    table = [figure for cells in rows(AUGMENTATION, "## Official F1, test")[2:] for figure in cells[1:]]
    claim = (AUGMENTATION, "## Claims", "Generated questions raise the paper's F1 on test")
    best = rows(BEST, "## Official F1, test")[-1][0]
    with_bf16, without_bf16 = (SPEED, "**A CPU with bf16**"), (SPEED, "**A CPU without bf16**")
    ours, tuned = (float(cell(*with_bf16, row, "tokens/s").replace(",", "")) for row in ("ours", "tuned"))
    cells = [
        *table,
        cell(*claim, "published"),
        cell(*claim, "difference [95%]"),
        cell(AUGMENTATION, "## The paper's F1, test", "with generated questions, published", "all"),
        cell(BEST, "## Official F1, test", best, "all").split()[0],
        cell(BEST, "## F1 and confidence, by coverage, test", best, "f1 surest_40").split()[0],
        cell(*with_bf16, "ours", "times stock"),
        f"{ours / tuned:.1f}",
        cell(*with_bf16, "ours", "times stock", occurrence=1),
        cell(*without_bf16, "training", "times stock"),
        cell(*without_bf16, "prediction", "times stock"),
    ]
    return re.findall(DECIMAL, " ".join(cells))


@pytest.mark.parametrize("name", ["README.md", "README.zh-CN.md"])
def test_every_decimal_outside_the_examples_is_a_recorded_figure(name):
    prose = re.sub(rf"```.*?```|{VERSIONS}", "", (PROJECT / name).read_text(encoding="utf-8"), flags=re.DOTALL)
    assert re.findall(DECIMAL, prose, re.ASCII) == recorded_figures()
