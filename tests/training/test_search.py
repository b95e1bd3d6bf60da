import re
import shlex

import pytest

from legal_nlp.cli import main
from legal_nlp.tables.compare import compare
from tests.support import SMALL

SEARCH = ["train", "-m", "hydra/sweeper=optuna", *SMALL]


def test_a_search_passes_over_a_failure_goes_on_and_prints_its_best(runs, capsys):
    space = ["optimizer.lr=tag(log,interval(1e-3,1e-1))", "model.max_length=128,600", "pretraining=reading"]
    assert main([*SEARCH, *space, "hydra.sweeper.n_trials=3"]) == 0
    first = capsys.readouterr()
    assert "failed: optimizer.lr" in first.err
    assert main([*SEARCH, *space, "hydra.sweeper.n_trials=5"]) == 0
    second = capsys.readouterr()
    trials = [re.findall(r"Trial \d of \d(.*)", each.err) for each in (first, second)]
    assert trials[1][:3] == trials[0]
    scores = dict(re.findall(r"(optimizer.lr=\S+) .*\n.* validation/f1 (\S+)", first.out + second.out))
    assert len(scores) == (first.out + second.out).count("\n  model ") > 1  # none was launched twice
    word, rate, length = shlex.split(second.out.splitlines()[-1])
    assert (word, length, float(scores[rate])) == ("best", "model.max_length=128", max(map(float, scores.values())))
    assert compare()[0].rows[0].name.startswith(rate)
    assert len(list(runs.glob("steps/*-fit-*/step.json"))) == len(scores) + 1  # one pre-training


def test_an_experiment_may_hold_its_own_search(tmp_path, capsys):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/tuned.yaml").write_text(
        "# @package _global_\ndefaults: [cjrc, _self_, override /hydra/sweeper: optuna]\n"
        "hydra: {mode: MULTIRUN, sweeper: {n_trials: 1, params: {optimizer.lr: 'interval(0.001,0.01)'}}}"
    )
    assert main(["train", "--config-dir", str(tmp_path), "experiment=tuned", *SMALL]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("best optimizer.lr=")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([], "nothing to search"),
        (["optimizer.lr=interval(0,1)", "hydra.sweeper.metric=test/f1"], "judged on validation"),
        (["optimizer.lr=tag(log,interval(0,1))"], "cannot be searched"),
        (["optimizer.lr=interval(-2,-1)", "hydra.sweeper.n_trials=1"], "Every trial failed"),
    ],
)
def test_a_search_that_cannot_work_says_why(overrides, message, capsys):
    assert main([*SEARCH, *overrides]) == 1
    assert message in capsys.readouterr().err
