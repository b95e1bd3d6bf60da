import json

import pytest
from hydra._internal.core_plugins.basic_launcher import BasicLauncher

from legal_nlp.cli import main
from tests.support import SMALL, on_machine

SLURM = ["hydra/launcher=slurm", *(override for override in SMALL if not override.startswith("precision="))]
RULE = ["experiment=summarizer", "baseline=opening"]


@pytest.fixture
def submitted(monkeypatch):
    """Run Slurm's jobs in this process, on a node without the login node's bf16. Return their time limits."""
    limits = []

    def instantiate_launcher(plugins, hydra_context, task_function, config):
        def run(cfg):
            limits.append(config.hydra.launcher.timeout_min)
            return task_function(cfg)

        launcher = BasicLauncher()
        launcher.setup(hydra_context=hydra_context, task_function=run, config=config)
        return launcher

    monkeypatch.setattr("hydra.core.plugins.Plugins.instantiate_launcher", instantiate_launcher)
    on_machine(monkeypatch, "bf16")
    monkeypatch.setattr("legal_nlp.training.launch.sweep.best_precision", lambda accelerator: "fp32")
    return limits


def precisions(runs):
    return {json.loads(path.read_bytes())["precision"] for path in runs.glob("steps/*/provenance.json")}


def test_a_sweep_takes_the_precision_of_a_node_and_asks_only_while_a_step_is_pending(runs, submitted):
    for _ in range(2):
        assert main(["train", "-m", *RULE, *SLURM, "model.characters=10,20"]) == 0
    assert precisions(runs) == {"fp32"}
    assert submitted == [10, *[1440] * 4]


def test_a_table_takes_it_too_and_a_dry_run_submits_nothing(tmp_path, runs, submitted):
    spec = {"title": "A rule", "panels": [{"title": "ROUGE", "metrics": ["score"]}], "rows": [{"name": "opening"}]}
    (tmp_path / "rule.yaml").write_text(json.dumps(spec | {"overrides": RULE}))
    command = ["table", str(tmp_path / "rule.yaml"), *SLURM, f"hydra.launcher.name={tmp_path.name}"]
    assert main([*command, "--dry-run"]) == 0
    assert submitted == []
    assert main(command) == 0
    assert (precisions(runs), submitted) == ({"fp32"}, [10, 1440])


def test_no_node_is_asked_for_a_precision_that_is_given(runs, submitted):
    assert main(["train", "-m", *RULE, *SLURM, "precision=fp32"]) == 0
    assert submitted == [1440]
