"""Show a table in wandb: log its rows and examples as a run, and build a workspace over all its runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.tables.render.examples import compare_rows, read_predictions
from legal_nlp.tables.render.files import sheet
from legal_nlp.tables.spec import Spec, find_spec
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.sweep import expand
from legal_nlp.tables.table import Table
from legal_nlp.training.launch.tracking import Wandb, wandb_environment, wandb_of

ROWS, EXAMPLES = "rows", "examples"
_CURVES = ("train/loss", "train/lr", "train/gradient_norm", "train/tokens_per_second", "validation/loss")
_SAVED_VIEWS = """
query Views($entityName: String, $name: String) {
    project(name: $name, entityName: $entityName) {
        allViews(viewType: "project-view") { edges { node { id name displayName } } }
    }
}
"""


@dataclass(frozen=True)
class Dashboard:
    workspace: Any  # a wandb_workspaces Workspace
    runs: Path  # the folder of the offline runs
    url: str | None  # None if nobody is logged in, so that it was not saved


def log_table(table: Table, first_seeds: Mapping[str, StoredRun], logger: Wandb, runs: Path) -> None:
    def sheets() -> dict[str, list[list[Any]]]:
        lines: list[list[Any]] = [["pair", "id", "question", "reference", "row", "prediction", "score"]]
        for comparison in compare_rows(table, read_predictions(first_seeds)):
            pair = " / ".join(comparison.rows)
            for row, case, score, _ in (example for both in comparison.examples for example in both):
                prediction = case.prediction.text if case.prediction else ""
                lines.append([pair, case.id, case.question, case.reference.text, row, prediction, score])
        return {ROWS: sheet(table), EXAMPLES: lines}

    logger.log_sheets(table.name, table.profile, table, sheets, runs)


def _workspace(name: str, spec: Spec, profile: str, logger: Wandb) -> Any:
    import wandb_workspaces.reports.v2 as wr
    import wandb_workspaces.workspaces as ws
    from wandb_workspaces import expr

    by_row: dict[str, Any] = {"groupby": wr.Config("row"), "groupby_aggfunc": "mean", "groupby_rangefunc": "minmax"}
    curves = dict.fromkeys([*_CURVES, *(f"validation/{column.metric}" for column in spec.columns.values())])
    bars = []
    for panel in spec.panels:
        for split in panel.splits:
            if metrics := [column.name for column in panel.columns(split) if column.is_logged]:
                bars.append(wr.BarPlot(title=f"{panel.title}, {split}", metrics=[*metrics], **by_row))
    sections: dict[str, list[Any]] = {
        "Curves": [wr.LinePlot(title=curve, x="trainer/global_step", y=[curve], **by_row) for curve in curves],
        "Scores": bars,
        "The table": [wr.WeavePanelSummaryTable(table_name=key) for key in (ROWS, EXAMPLES)],
        "Runs": [wr.RunComparer(diff_only=True)],
    }
    filters = expr.And(expr.Config("table") == name, expr.Config("profile_name") == profile)
    return ws.Workspace(
        entity=logger.entity or "",
        project=logger.project,
        name=f"{name} ({profile})",
        sections=[ws.Section(name=title, panels=panels, is_open=True) for title, panels in sections.items() if panels],
        runset_settings=ws.RunsetSettings(filters=filters, groupby=[expr.Config("row")]),
    )


def _is_logged_in() -> bool:
    """Return whether the user has wandb credentials, without asking the server."""
    import wandb
    from wandb.sdk.lib.wbauth import read_netrc_auth

    host = os.environ.get("WANDB_BASE_URL") or wandb.Settings().base_url
    given = os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE")
    return bool(given or read_netrc_auth(host=host))


def _save(workspace: Any) -> str:
    """Save a workspace in place of the project's view of the same name, if there is one. Return its URL."""
    import wandb
    from wandb_workspaces._graphql import execute_graphql  # the library has no public way to list views

    api = wandb.Api()
    workspace.entity = workspace.entity or api.default_entity
    project = execute_graphql(api, _SAVED_VIEWS, {"entityName": workspace.entity, "name": workspace.project})["project"]
    if project is None:
        raise UserError(f"{workspace.entity} has no such project")
    for view in (edge["node"] for edge in project["allViews"]["edges"]):
        if view["displayName"] == workspace.name:
            workspace._internal_name, workspace._internal_id = view["name"], view["id"]
    return workspace.save().url


def dashboard(name: str | Path, overrides: Sequence[str] = ()) -> Dashboard:
    """Build a table's workspace, and save it if the user is logged in to wandb."""
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    if spec.counts or not (logger := wandb_of(sweep.runtime)):
        raise UserError(f"{name} has no runs in wandb, as it trains nothing or was given another logger.")
    offline_runs = sweep.runtime.runs / "wandb"
    with wandb_environment("online", sweep.runtime.runs):
        workspace = _workspace(name, spec, sweep.profile, logger)
        try:
            return Dashboard(workspace, offline_runs, _save(workspace) if _is_logged_in() else None)
        except Exception as error:  # the client, its service and the network each raise their own
            raise UserError(
                f"wandb did not save the workspace: {error}\nCheck `wandb login`, and that the project "
                f"{logger.project!r} exists. `wandb sync {offline_runs}/offline-run-*` makes it."
            ) from error
