import re
from statistics import stdev

import numpy as np
import pytest
from msgspec import structs
from scipy import stats

from legal_nlp.cli import main
from legal_nlp.errors import UserError
from legal_nlp.metrics.bootstrap import Estimate
from legal_nlp.tables.render.latex import to_latex
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.spec import CellRef, ClaimSpec, Column, LatexStyle, Panel, read_spec
from legal_nlp.tables.statistics import judge_claim, summarize_row, with_holm, with_tests
from legal_nlp.tables.table import Cell, Claim, Row
from tests.tables.test_render import table
from tests.tables.test_verdicts import result

F1 = Column("test", "f1", None)
BASE = np.random.default_rng(0).uniform(20, 80, 200)


def measured(seeds=3, **style):
    """A table whose rows are far above the first, level with it but for noise, and a little below it."""
    noise, rows, estimates = np.random.default_rng(1), [], {}
    for name, gain in {"base": 0, "high": 10, "level": 0, "low": -5}.items():
        results = {seed: result((BASE + gain + noise.normal(0, 3, 200)).tolist()) for seed in range(seeds)}
        row, own = summarize_row(name, {"test/f1": 88.0}, [F1], results)
        rows.append(row)
        estimates |= own
    claims = [
        judge_claim(ClaimSpec(f"{r.name} wins", CellRef(r.name, F1.name), CellRef("base", F1.name)), estimates)
        for r in rows[1:]
    ]
    made = {"rows": rows, "claims": claims, "seeds": list(range(seeds)), "panels": [Panel("F1", ["f1"], ("test",))]}
    return with_tests(structs.replace(table(), latex=LatexStyle(**style), **made), estimates, ())


def lines(written):
    return {line.split("&")[0].strip(): line for line in written.splitlines() if "&" in line}


def test_marks_and_differences_are_those_of_the_paired_test():
    made = measured()
    rows = lines(to_latex(made))
    assert [name for name, line in rows.items() if re.search(r"(?<!phantom\{)\$\^\\d", line)] == ["high", "low"]
    high = made.claims[0]
    assert f"$+${high.difference:.1f}" in rows["high"]
    assert f"$+${high.interval[0]:.1f}, $+${high.interval[1]:.1f}" in rows["high"]
    assert "Holm's correction for these 3 tests" in to_latex(made)
    assert (
        "Of the 3 claims that are tested, 2 are decided after Holm's correction: high wins; low wins (contra"
        in to_markdown(made)
    )
    assert "$-$" in lines(to_latex(measured(against="high")))["base"]


def test_too_few_seeds_get_a_difference_and_no_mark():
    written = to_latex(measured(seeds=2))
    assert ("dagger" in written, r"$\Delta$" in written, "needs three seeds" in written) == (False, True, True)


def test_a_p_value_is_that_of_the_normal_distribution():
    assert Estimate(2.0, np.random.default_rng(0).normal(2, 1, 200_000)).p_value() == pytest.approx(
        2 * stats.norm.sf(2), rel=0.05
    )


@pytest.mark.parametrize(
    ("p_values", "survive"),
    [
        ([0.04, 0.01, 0.02], [True, True, True]),  # Bonferroni's would keep only the second
        ([0.04, 0.03, 0.001, None], [False, False, True, None]),  # it stops at the first that fails
        ([0.04, None], [None, None]),
    ],
)
def test_holms_correction(p_values, survive):
    cell = CellRef("a", "b")
    assert [
        c.survives_holm for c in with_holm([Claim("", cell, cell, "holds", p_value=p) for p in p_values])
    ] == survive


def test_the_standard_deviation_is_over_seeds():
    made = measured(spread="sd")
    written = to_latex(made)
    assert rf"$\pm${stdev(made.rows[0].metrics[F1.name].by_seed.values()):.1f}" in lines(written)["base"]
    assert "standard deviation over 3 seeds" in written


def test_a_column_has_one_style_of_interval_and_a_tie_is_not_bold():
    cells = {"a": Cell(61.24, (60.0, 63.0)), "b": Cell(61.16, (59.0, 63.0)), "c": Cell(1.0, (0.0, 5.0))}
    rows = [Row(name, "done", metrics={"validation/f1": cell}) for name, cell in cells.items()]
    written = to_latex(structs.replace(table(), rows=rows))
    assert (r"\pm" in written, "textbf" in written, "{[}60.0, 63.0{]}" in written) == (False, False, True)


def test_only_raw_labels_are_latex_and_published_scores_stand_apart():
    style = {"labels": {"low": r"\bad_1", "f1": "F$1"}, "raw_labels": {"high": r"H~\cite{h}"}, "published": True}
    written = to_latex(measured(raw_caption=r"As in \S2.", **style))
    for part in (r"\textbackslash{}bad\_1 &", r"H~\cite{h} &", r"{F\$1} &", r"\caption{As in \S2. "):
        assert part in written
    assert "88.0" in written.partition("As published")[2]


def test_data_sets_stand_side_by_side_under_grouped_headings():
    cells = {f"test/{part}_{m}": Cell(50.0, (49.0, 51.0)) for part in ("answer", "support") for m in ("em", "f1")}
    panel = Panel("All", [name.partition("/")[2] for name in cells], ("test",))
    other = structs.replace(table(), name="cail", panels=[panel], rows=[Row("high", "done", metrics=cells)])
    written = to_latex(measured(data_set="CJRC"), other)
    assert r"\multicolumn{2}{c}{CJRC} & \multicolumn{4}{c}{cail}" in written
    assert r"\multicolumn{2}{c}{Answer} & \multicolumn{2}{c}{Support}" in written
    assert (lines(written)["high"].count("50.0"), lines(written)["base"].count("--")) == (4, 4)


@pytest.mark.parametrize("style", ["{against: c}", "{labels: {c: C}}", "{columns: [test/f1]}", "{difference: f1}"])
def test_a_style_that_names_nothing_is_refused(style, tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        f"{{title: T, panels: [{{title: P, metrics: [f1]}}], rows: [{{name: a}}], latex: {style}}}"
    )
    with pytest.raises(UserError, match="There is no"):
        read_spec(path)


def test_tex_joins_recorded_tables_and_replaces_only_an_earlier_one(tmp_path):
    command = ["table", "cjrc-best,summary-best", "profile=cpu", "--recorded", "--tex", str(path := tmp_path / "a.tex")]
    path.write_text("my paper")
    assert (main(command) != 0, path.read_text()) == (True, "my paper")
    path.write_text(to_latex(table()), encoding="utf-8")
    assert main(command) == 0
    assert "tab:cjrc-best-summary-best" in path.read_text(encoding="utf-8")
