import csv
import re
import shutil
import subprocess
from xml.etree import ElementTree

import msgspec
import pypdfium2
import pytest
from markdown_it import MarkdownIt

from legal_nlp.files import PROJECT
from legal_nlp.tables.render.files import draw_plots, write_table
from legal_nlp.tables.render.latex import to_latex
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.render.plots import draw
from legal_nlp.tables.render.terminal import print_table
from legal_nlp.tables.spec import LatexStyle, Panel, Plot
from legal_nlp.tables.table import Cell, Row, Table, read_table

AWKWARD = r"=甲|<b>*a* _b_ [red]x[/red] &amp; 5% \input{y} $"


def table(name=AWKWARD):
    rows = [
        Row(name, "done", metrics={"validation/f1": Cell(61.25, (60.0, 63.0))}, published={"validation/f1": 85.0}),
        Row("lost", "failed", "out of memory"),
    ]
    setup = {"profile": "cpu", "data": ["some data"], "encoders": ["some encoder"], "seeds": [0]}
    empty = {"source": None, "differences": [], "notes": [], "counts": [], "claims": []}
    return Table(name="mine", title="Mine", panels=[Panel("F1", ["f1"])], rows=rows, **setup, **empty)


def test_markdown_renders_names_as_text_and_a_failed_row_without_a_number():
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(to_markdown(table()))}</p>")
    rows = [[cell.text for cell in row] for row in page.findall(".//tbody/tr")]
    assert rows == [[AWKWARD, "61.2 ±1.5"], [f"{AWKWARD}, published", "85.0"], ["lost (failed)", None]]
    assert "lost: out of memory" in [item.text for item in page.iter("li")]


def test_latex_runs_no_command_from_a_name():
    written = to_latex(table(r"5% & \input{y} $a_b"))
    assert r"5\% \& \textbackslash{}input\{y\} \$a\_b & 61.2\,{\scriptsize $\pm$1.5} \\" in written


def test_latex_sets_the_best_of_each_column_in_bold():
    def cells(score, unsupported):
        return {"test/score": Cell(score, (score, score)), "test/unsupported": Cell(unsupported, (3, 70))}

    rows = [Row("a", "done", metrics=cells(50, 60)), Row("b", "done", metrics=cells(40, 4))]
    panel = Panel("Summaries", ["score", "unsupported"], ("validation", "test"))
    written = to_latex(msgspec.structs.replace(table(), rows=rows, panels=[panel]))
    assert re.findall(r"\\textbf\{(.*?)\}", written) == ["50.0", "4.0"]


def has_tex(program, package):
    return (
        shutil.which(program)
        and subprocess.run(["kpsewhich", f"{package}.sty"], capture_output=True, check=False).stdout
    )


@pytest.mark.parametrize(("program", "package"), [("xelatex", "ctex"), ("pdflatex", "booktabs")])
def test_every_committed_table_compiles_and_fits_the_page(tmp_path, program, package):
    if not has_tex(program, package):
        pytest.skip(f"TeX is not installed with {program} and {package}")
    tables = [table(), *map(read_table, PROJECT.glob("experiments/results/*/table.json"))]
    by_name = {each.name: each for each in tables}
    styled = msgspec.structs.replace(by_name["cjrc-fgm"], latex=LatexStyle(spread="sd", published=True))
    beside = to_latex(by_name["cjrc-comparison"], by_name["summary-best"])
    floats = [
        text
        for text in [*map(to_latex, [*tables, styled]), beside]
        if package == "ctex" or not re.search("[一-龥]", text)
    ]
    preamble = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}\usepackage{{{package}}}\setlength{{\textwidth}}{{16cm}}"
    )
    body = r"\clearpage ".join(floats)
    (tmp_path / "a.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}", encoding="utf-8")
    done = subprocess.run(
        [program, "-halt-on-error", "-no-shell-escape", "a"], cwd=tmp_path, capture_output=True, check=False
    )
    log = (tmp_path / "a.log").read_text(encoding="utf-8", errors="replace")
    assert (done.returncode, re.findall("(?:Overfull|Missing character).*", log)) == (0, []), log[-2000:]
    with pypdfium2.PdfDocument(tmp_path / "a.pdf") as pdf:
        assert len(pdf) == len(floats) > 10
        if package == "ctex":
            assert "".join(AWKWARD.split()) in "".join(pdf[0].get_textpage().get_text_range().split())


def test_the_terminal_shows_markup_as_text_and_drops_escape_codes(capsys):
    print_table(table(AWKWARD + "\x1b[2J"))
    shown = capsys.readouterr().out
    assert AWKWARD in shown
    assert "\x1b" not in shown


def test_the_files_read_back_and_the_csv_holds_no_formula(tmp_path):
    write_table(table(), {}, tmp_path)
    assert read_table(tmp_path / "table.json") == table()
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        done, failed = csv.DictReader(file)
    assert [done[key] for key in ("row", "mean", "low", "published")] == [f"'{AWKWARD}", "61.25", "60.0", "85.0"]
    assert (failed["status"], failed["mean"]) == ("failed", "")


@pytest.mark.parametrize("path", sorted(PROJECT.glob("experiments/results/*/table.json")), ids=lambda p: p.parent.name)
def test_a_committed_table_is_its_jsons(path):
    assert to_markdown(read_table(path)) == path.with_suffix(".md").read_text(encoding="utf-8")


def test_a_plot_draws_the_rows_that_ran_and_keeps_labels_as_text(tmp_path):
    plot = Plot("curve", AWKWARD, "$x$", "validation/f1", {"_线": {1: AWKWARD, 2: "lost"}})
    plotted = msgspec.structs.replace(table(), plots=[plot])
    assert draw(plotted, plot).axes[0].lines[0].get_xydata().tolist() == [[1, 61.25]]
    write_table(plotted, draw_plots(plotted), tmp_path)
    assert {AWKWARD, "$x$", "_线"} <= set(ElementTree.parse(tmp_path / "curve.svg").getroot().itertext())
    assert read_table(tmp_path / "table.json") == plotted


def test_bars_stand_over_their_subsets():
    cells = {"validation/f1/civil": Cell(40.0, (30.0, 45.0)), "validation/f1/criminal": Cell(60.0, (55.0, 70.0))}
    plotted = msgspec.structs.replace(table(), rows=[Row("ours", "done", metrics=cells), Row("lost", "failed")])
    (axes,) = draw(plotted, Plot("bars", "", "", "validation/f1", bars=["criminal", "civil"])).axes
    labels = [label.get_text() for label in axes.get_xticklabels()]
    assert {labels[round(bar.get_x())]: bar.get_height() for bar in axes.patches} == {"civil": 40, "criminal": 60}


def test_an_oracle_is_not_the_best_row_and_the_caption_names_a_smaller_set_up():
    written = to_latex(read_table(PROJECT / "experiments/results/summary-comparison/table.json"))
    bold = {line.split("&")[0].strip() for line in written.splitlines() if "textbf" in line}
    assert (bool(bold), "oracle" in bold, "not the paper's" in written) == (True, False, True)
