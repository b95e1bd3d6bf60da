"""The page of claims says what the recorded results show, and the rows that it compares are the right ones."""

from functools import cache
from statistics import fmean

import pytest
from msgspec import structs

from checks import claims
from checks.claims import SAME_CONFIG, RowRef, best_evidence, evidence_by_table, rows_of, specs
from legal_nlp.files import PROJECT
from legal_nlp.tables.recorded import RESULTS
from legal_nlp.tables.spec import CellRef, ClaimSpec, list_specs
from legal_nlp.tables.sweep import expand
from legal_nlp.tables.table import read_table
from legal_nlp.training.steps.plan import Planner

MEMO = {}


def record(name):
    return read_table(PROJECT / RESULTS / name / "table.json")


@cache
def jobs(table, profile):
    return {job.row.name: job for job in expand(table, specs()[table], [f"profile={profile}", "seed=0"]).jobs}


def scoring_step(row):
    recipe = jobs(row.table, "cpu")[row.row].recipe
    return Planner(recipe, "fp32", without_files=True, memo=MEMO).plan().evaluations["validation"].name


def one_seed_of(table):
    """Return a record as if it had one seed, and was older than its claims."""
    return structs.replace(record(table), seeds=[0], claims=[])


def beats(higher, lower):
    return ClaimSpec("So", CellRef(higher, "test/score"), CellRef(lower, "test/score"))


def test_the_page_is_up_to_date_and_has_every_claim_of_the_papers_tables():
    page = claims.PAGE.read_text(encoding="utf-8")
    assert page == claims.page(), "Run python -m checks.claims"
    assert all(f"| {claim.text} |" in page for spec in list_specs().values() for claim in spec.claims)


def test_a_claim_with_too_few_seeds_is_judged_on_those_of_another_table(monkeypatch):
    rows = ("the paper's reader with its three methods", "the paper's reader")
    claim = ClaimSpec("So", *(CellRef(row, "test/paper_f1") for row in rows))
    table, results = one_seed_of("cjrc-comparison"), claims._results
    monkeypatch.setattr(claims, "_results", lambda name: {} if name == table.name else results(name))
    judged, other_tables = best_evidence(claim, specs()[table.name], table)
    assert (judged.verdict, other_tables) == ("holds", ["cjrc-augmentation", "cjrc-fgm"])
    others = [row for name in other_tables for row in record(name).done_rows]
    cells = {row.name: row.metrics["test/paper_f1"].by_seed.values() for row in others}
    assert judged.difference == pytest.approx(fmean(cells["with FGM"]) - fmean(cells["without"]))


def test_means_alone_give_a_difference_but_no_verdict_and_an_absent_row_gives_neither():
    table, spec = structs.replace(one_seed_of("summary-pairs"), name="no-scores"), specs()["summary-pairs"]
    means = {row.name: row.metrics["test/score"].mean for row in table.done_rows}
    judged = best_evidence(beats("XNTL", "extract cut to 300"), spec, table).claim
    assert (judged.verdict, judged.interval) == ("untested", None)
    assert judged.difference == means["XNTL"] - means["extract cut to 300"]
    absent = best_evidence(beats("XNTL", "a new row"), spec, table).claim
    assert (absent.verdict, absent.reason, absent.difference) == ("untested", "not measured", None)


@pytest.mark.slow
def test_rows_that_stand_for_each_other_are_the_same_steps():
    assert [scoring_step(row) for row in SAME_CONFIG] == [scoring_step(row) for row in SAME_CONFIG.values()]


@pytest.mark.slow
def test_no_untested_claim_has_all_its_rows_recorded_in_other_tables():
    scored = [record(name) for name in specs() if (PROJECT / RESULTS / name / "scores").is_dir()]
    rows = [RowRef(table.name, row.name) for table in scored for row in table.done_rows if len(row.seeds) >= 3]
    recorded = set(map(scoring_step, rows))
    for table, evidence in evidence_by_table():
        for claim in (claim for claim, _ in evidence if claim.verdict == "untested" and claim.difference is not None):
            steps = {scoring_step(RowRef(table.name, row)) for row in rows_of(claim)}
            assert "/epoch_" in claim.higher.column or not steps <= recorded, f"Add to SAME_CONFIG: {claim.text}"


@pytest.mark.parametrize("profile", ["demo", "cpu", "paper"])
@pytest.mark.parametrize(
    ("table", "generator"),
    [("summary-comparison", "BERTSUM-XNTL"), ("summary-pairs", "XNTL"), ("summary-pretraining", "XNTL pre-trained")],
)
def test_the_second_stage_is_compared_with_the_extract_that_it_reads(table, generator, profile):
    extract, xntl = (jobs(table, profile)[row].recipe.config for row in ("extract that XNTL reads", generator))
    assert extract["first_stage"] == xntl["first_stage"]
    assert [extract["model"][key] for key in ("top", "characters")] == [
        xntl["model"]["top"],
        xntl["model"]["characters"],
    ]


@pytest.mark.parametrize("fusion", ["G", "GO", "GC"])
def test_the_paper_profiles_ensembles_have_six_models_of_four_layers(fusion):
    recipe = jobs("cail2020-ensemble", "paper")[f"{fusion} ensemble"].recipe
    assert (recipe.ensemble, recipe.model.arguments["layers"]) == (6, 4)
