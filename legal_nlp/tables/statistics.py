"""Compute a row's means with their intervals, the verdict on each claim, and the paired tests between rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from msgspec import structs

from legal_nlp.data.task import Split
from legal_nlp.metrics import audit
from legal_nlp.metrics.bootstrap import Estimate, estimate
from legal_nlp.metrics.scores import Scores
from legal_nlp.tables.spec import CellRef, ClaimSpec, Column
from legal_nlp.tables.stored import SeedResult
from legal_nlp.tables.table import DEMO_PROFILE, FEW_SEEDS, FICTIONAL_DATA, Cell, Claim, Cost, Problem, Row, Table

ALPHA = 0.05
ENOUGH_SEEDS = 3
NOT_MEASURED = "not measured"  # why a claim is untested if its row did not run, or has no score in its column
LIBRARIES = ("torch", "transformers", "pytorch-lightning")  # whose versions can move a score


def _cost(results: Sequence[SeedResult]) -> Cost:
    def seconds(result: SeedResult, steps: Iterable[str]) -> float:
        return sum(result.costs[name].seconds for name in steps)

    steps = [step for result in results for step in result.costs.values()]
    first = results[0]
    versions = {}
    for library in LIBRARIES if first.trained else ():
        # What follows a plus names a build, as in 2.13.0+cpu.
        if used := {step.versions[library].partition("+")[0] for step in steps if library in step.versions}:
            versions[library] = sorted(used)
    counted = [own.tokens for result in results for own in result.audits.values()]
    kinds = dict.fromkeys(kind for tokens in counted for kind in tokens)
    return Cost(
        seconds=fmean(seconds(result, result.own_steps) for result in results),
        peak_memory_gb=max(step.peak_memory_gb for step in steps),
        hardware=sorted({f"{step.hardware}, {step.precision}, threads: {step.threads}" for step in steps}),
        commits=sorted({step.commit for step in steps if step.commit}),
        peak_gpu_gb=max((step.peak_gpu_gb for step in steps if step.peak_gpu_gb is not None), default=None),
        upstream_seconds=seconds(first, (name for name in first.costs if name not in first.own_steps)),
        scoring_seconds=fmean(seconds(result, result.scoring_steps.values()) for result in results),
        versions=versions,
        tokens={kind: sum(tokens.get(kind, 0) for tokens in counted) / len(results) for kind in kinds},
    )


def _problems(results: Iterable[SeedResult]) -> list[Problem]:
    """Return what the audits of a row's seeds found, added up."""
    ids: dict[tuple[str, str], list[str]] = {}
    for result in results:
        for number, (split, own) in enumerate(result.audits.items()):
            for kind, names in own.problems.items():
                if not (number and kind == audit.UNKNOWN):  # those are the whole file's, so each split has the same
                    ids.setdefault((split, kind), []).extend(names)
    return [Problem(*key, len(names), [*dict.fromkeys(names)][: audit.NAMED_IDS]) for key, names in ids.items()]


def _pooled(by_split: Mapping[Split, Scores]) -> Scores:
    """Return several splits' scores as one, in the metrics that all have. Each numbers its documents from zero."""
    first, *others = by_split.values()
    if not others:
        return first
    metrics = [name for name in first.metrics if all(name in scores.metrics for scores in others)]
    items = [
        structs.replace(item, document=f"{split}/{item.document}")
        for split, scores in by_split.items()
        for item in scores.items
    ]
    return Scores(tuple(metrics), items)


def _column_scores(result: SeedResult, column: Column) -> Scores:
    if column.epoch:
        return result.epochs.get(column.epoch, Scores((), []))
    by_split = {split: result.scores.get(split, Scores((), [])) for split in column.scored_splits}
    return _pooled(by_split).only(column.subset)


def summarize_row(
    name: str, published: dict[str, float], columns: Iterable[Column], results: Mapping[int, SeedResult]
) -> tuple[Row, dict[CellRef, Estimate]]:
    """Return a table's row from its result for each seed, and the estimates from which its claims are judged."""
    results = dict(sorted(results.items()))
    first = next(iter(results.values()))
    few_seeds = (first.trained or first.sampled) and len(results) < ENOUGH_SEEDS
    cells, estimates = {}, {}
    for column in columns:
        runs = {seed: _column_scores(result, column) for seed, result in results.items()}
        count = min(len(run.items) for run in runs.values())
        if not count or any(column.metric not in run.metrics for run in runs.values()):
            continue  # the split or the metric was not scored, or the subset has no question
        mean = estimates[CellRef(name, column.name)] = replace(estimate(runs, column.metric), few_seeds=few_seeds)
        by_seed = {seed: run.figure(column.metric) for seed, run in runs.items()}
        cells[column.name] = Cell(mean.value, mean.interval, by_seed, count)
    steps = list(dict.fromkeys(step for result in results.values() for step in result.costs))
    cost, problems = _cost(list(results.values())), _problems(results.values())
    return Row(name, "done", None, cells, published, cost, steps, first.generated, problems), estimates


def _estimate_of(cell: CellRef, estimates: Mapping[CellRef, Estimate]) -> Estimate | None:
    value = estimates.get(CellRef(cell.row, cell.column))
    if value is None or cell.minus is None:
        return value
    baseline = estimates.get(CellRef(cell.minus, cell.column))
    return None if baseline is None else value - baseline


def judge_claim(
    claim: ClaimSpec | Claim,
    estimates: Mapping[CellRef, Estimate],
    fictional_rows: Collection[str] = (),
    demo_profile: bool = False,
) -> Claim:
    """Return a claim with its measured difference and its verdict. Neither a demo nor too few seeds decide one."""
    untested = Claim(claim.text, claim.higher, claim.lower, "untested", published=claim.published, margin=claim.margin)
    higher, lower = _estimate_of(claim.higher, estimates), _estimate_of(claim.lower, estimates)
    if higher is None or lower is None:
        return structs.replace(untested, reason=NOT_MEASURED)
    difference = higher - lower
    low, high = difference.interval
    measured = structs.replace(
        untested, difference=difference.value, interval=(low, high), few_seeds=difference.few_seeds
    )
    if any(cell.row in fictional_rows or cell.minus in fictional_rows for cell in (claim.higher, claim.lower)):
        return structs.replace(measured, reason=FICTIONAL_DATA)
    if demo_profile or difference.few_seeds:
        return structs.replace(measured, reason=DEMO_PROFILE if demo_profile else FEW_SEEDS)
    measured = structs.replace(measured, p_value=difference.p_value(claim.margin))
    if low > claim.margin:
        return structs.replace(measured, verdict="holds")
    return structs.replace(measured, verdict="contradicted" if high < claim.margin else "inconclusive")


def with_holm(claims: Sequence[Claim]) -> list[Claim]:
    """Note which of several tested claims are still decided after Holm's correction for their number."""
    p_values = {index: claim.p_value for index, claim in enumerate(claims) if claim.p_value is not None}
    corrected, survives = list(claims), True
    for rank, index in enumerate(sorted(p_values, key=p_values.__getitem__) if len(p_values) > 1 else ()):
        is_decided = claims[index].verdict != "inconclusive"
        survives = survives and is_decided and p_values[index] <= ALPHA / (len(p_values) - rank)
        corrected[index] = structs.replace(claims[index], survives_holm=survives)
    return corrected


def with_tests(table: Table, estimates: Mapping[CellRef, Estimate], fictional_rows: Collection[str]) -> Table:
    """Return the table with its claims corrected, and with the paired tests that `table.tex` marks.

    Each row is tested against the reference row, in each column of the float where they had the same questions.
    """
    tests, reference = [], table.reference_row
    for row in table.done_rows:
        for column in table.latex_columns if reference and row is not reference else ():
            assert reference is not None
            ours, theirs = CellRef(row.name, column.name), CellRef(reference.name, column.name)
            if ours in estimates and theirs in estimates and estimates[ours].draws == estimates[theirs].draws:
                tests.append(
                    judge_claim(ClaimSpec("", ours, theirs), estimates, fictional_rows, table.profile == "demo")
                )
    return structs.replace(table, claims=with_holm(table.claims), paired=with_holm(tests))
