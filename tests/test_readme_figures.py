"""Each measurement that the READMEs quote is the recorded one."""

import re

import pytest

from legal_nlp.files import PROJECT
from legal_nlp.tables.table import read_table

AUGMENTATION, BEST = (f"experiments/results/{name}/table.md" for name in ("cjrc-augmentation", "cjrc-best"))
SPEED = "docs/speed.md"
DECIMAL = r"(?<![\w.])[+-]?\d+\.\d+"
VERSIONS = r"Python 3\.\d+ \S+ 3\.\d+|glibc \d\.\d+|Ubuntu \d+\.\d+|Apache-2\.0"

LAST = -1
# The table of the four tasks: each one's column, and the table and row of no model, the paper's network and our best.
TASKS = [
    ("test/f1", [("cjrc-no-model", "always refuse"), ("cjrc-fgm", "with FGM"), ("cjrc-best", LAST)]),
    (
        "test/joint_f1",
        [
            ("cail2020-no-model", "always unknown"),
            ("cail2020-comparison", "TransformerG with the 2019 data"),
            ("cail2020-best", LAST),
        ],
    ),
    (
        "test/rouge_l",
        [
            ("dureader-comparison", "first 200 characters"),
            ("dureader-comparison", "BERT_Att"),
            ("dureader-best", "picker"),
        ],
    ),
    (
        "test/rouge_l",
        [
            ("summary-comparison", "300 from 本院认为"),
            ("summary-comparison", "BERTSUM-XNTL"),
            ("summary-best", "picker"),
        ],
    ),
]


def rows(file, heading):
    """Return the cells of each row of the first Markdown table after a heading."""
    text = (PROJECT / file).read_text(encoding="utf-8").replace("\\", "")
    table = re.search(r"^\|.*?(?=\n\n|\Z)", text[text.index(heading) :], re.MULTILINE | re.DOTALL)[0]
    return [[cell.strip(" *") for cell in line.strip("|").split("|")] for line in table.splitlines()]


def cell(file, heading, row, column, occurrence=0):
    header, *body = rows(file, heading)
    return [cells for cells in body if row in cells][occurrence][header.index(column)]


def record(table):
    return read_table(PROJECT / "experiments/results" / table / "table.json")


def recorded_row(table, name):
    all_rows = record(table).rows
    return all_rows[LAST] if name == LAST else next(row for row in all_rows if row.name == name)


def published_gain(table, column):
    (gain,) = (c.published for c in record(table).claims if c.published and c.higher.column == c.lower.column == column)
    return f"{gain:+.1f}", table


def task_figures():
    """Return each line of the table of the four tasks, as its figures with the tables that record them."""
    published = [
        (f"{recorded_row('cjrc-fgm', 'with FGM').published['test/paper_f1']:.1f}", "cjrc-fgm"),
        published_gain("cail2020-comparison", "test/joint_f1"),
        published_gain("dureader-comparison", "test/rouge_l"),
        published_gain("summary-comparison", "test/rouge_l"),
    ]
    return [
        [*((f"{recorded_row(table, row).metrics[column].mean:.1f}", table) for table, row in sources), theirs]
        for (column, sources), theirs in zip(TASKS, published, strict=True)
    ]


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
        *(figure for line in task_figures() for figure, _ in line),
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


@pytest.mark.parametrize(("name", "heading"), [("README.md", "## The four tasks"), ("README.zh-CN.md", "## 四项任务")])
def test_each_figure_of_the_four_tasks_links_to_its_record_and_names_the_size_of_its_test_data(name, heading):
    lines = rows(name, heading)[2:]
    links = [re.findall(r"\[(\S+)\]\(experiments/results/([\w-]+)/table\.md\)", " ".join(line)) for line in lines]
    assert links == task_figures()
    for line, (column, sources) in zip(lines, TASKS, strict=True):
        (count,) = {recorded_row(table, row).metrics[column].count for table, row in sources}
        assert re.search(rf"(?<![\d,]){count:,} ", line[0])
