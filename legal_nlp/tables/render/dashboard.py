"""A table in wandb: its rows and examples as a run, and a workspace over all its runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.tables.render.examples import examples
from legal_nlp.tables.render.files import sheet
from legal_nlp.tables.spec import Spec, find_spec
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.sweep import Sweep, expand
from legal_nlp.tables.table import Table
from legal_nlp.training.launch.tracking import Wandb, quiet, wandb_of

ROWS, EXAMPLES = "rows", "examples"
_CURVES = ("train/loss", "train/lr", "train/gradient_norm", "train/tokens_per_second", "validation/loss")


@dataclass(frozen=True)
class Dashboard:
    workspace: Any  # wandb_workspaces'
    runs: Path  # the offline ones
    url: str | None  # None: nobody is logged in, so it was not saved


def _sheets(table: Table, stored: Mapping[str, StoredRun]) -> dict[str, list[list[Any]]]:
    lines: list[list[Any]] = [["pair", "id", "question", "reference", "row", "prediction", "score"]]
    for comparison in examples(table, stored, pictures=False).comparisons:
        for row, case, score, _ in (side for sides in comparison.examples for side in sides):
            pair, said = " / ".join(comparison.rows), case.prediction.text if case.prediction else ""
            lines.append([pair, case.id, case.question, case.reference.text, row, said, score])
    return {ROWS: sheet(table), EXAMPLES: lines}


def log_table(table: Table, stored: Mapping[str, StoredRun], logger: Wandb, folder: Path) -> None:
    logger.log_sheets(table.name, table.profile, table, lambda: _sheets(table, stored), folder)


def _sections(spec: Spec) -> list[Any]:
    import wandb_workspaces.reports.v2 as wr
    import wandb_workspaces.workspaces as ws

    by_row: dict[str, Any] = {"groupby": wr.Config("row"), "groupby_aggfunc": "mean", "groupby_rangefunc": "minmax"}
    curves = dict.fromkeys([*_CURVES, *(f"validation/{column.metric}" for column in spec.columns.values())])
    bars = []
    for panel in spec.panels:
        for split in panel.splits:
            if names := [column.name for column in panel.columns(split) if column.epoch is None]:
                bars.append(wr.BarPlot(title=f"{panel.title}, {split}", metrics=[*names], **by_row))
    panels: dict[str, list[Any]] = {
        "Curves": [wr.LinePlot(title=name, x="trainer/global_step", y=[name], **by_row) for name in curves],
        "Scores": bars,
        "The table": [wr.WeavePanelSummaryTable(table_name=name) for name in (ROWS, EXAMPLES)],
        "Runs": [wr.RunComparer(diff_only=True)],
    }
    return [ws.Section(name=name, panels=own, is_open=True) for name, own in panels.items() if own]


def _workspace(name: str, spec: Spec, sweep: Sweep, logger: Wandb) -> Any:
    import wandb_workspaces.workspaces as ws
    from wandb_workspaces import expr

    profile = sweep.profile
    filters = expr.And(expr.Config("table") == name, expr.Config("profile_name") == profile)
    return ws.Workspace(
        entity=logger.entity or "",
        project=logger.project,
        name=f"{name} ({profile})",
        sections=_sections(spec),
        runset_settings=ws.RunsetSettings(filters=filters, groupby=[expr.Config("row")]),
    )


def _logged_in() -> bool:
    """Without asking the server."""
    import wandb
    from wandb.sdk.lib.wbauth import read_netrc_auth

    host = os.environ.get("WANDB_BASE_URL") or wandb.Settings().base_url
    given = os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE")
    return bool(given or read_netrc_auth(host=host))


def dashboard(name: str | Path, overrides: Sequence[str] = ()) -> Dashboard:
    """Build a table's workspace, and save it if the user is logged in to wandb."""
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    if spec.counts or not (logger := wandb_of(sweep.runtime)):
        raise UserError(f"{name} has no runs in wandb, as it trains nothing or was given another logger.")
    runs = sweep.runtime.runs / "wandb"
    with quiet("online"):
        import wandb

        workspace = _workspace(name, spec, sweep, logger)
        if not _logged_in():
            return Dashboard(workspace, runs, None)
        try:
            workspace.entity = workspace.entity or wandb.Api().default_entity
            return Dashboard(workspace, runs, workspace.save().url)
        except Exception as error:  # the client's, its service's and the network's
            raise UserError(
                f"wandb did not save the workspace: {error}\nCheck `wandb login`, and that the project "
                f"{logger.project!r} exists. `wandb sync {runs}/offline-run-*` makes it."
            ) from error
