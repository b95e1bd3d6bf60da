import pytest

from legal_nlp.training.keys import affects_result, result_overrides


@pytest.mark.parametrize("key", ["paths.runs", "logger", "logger.mode", "trainer.profiler", "hydra.launcher.n_jobs"])
def test_a_neutral_key_covers_the_keys_below_it(key):
    assert not affects_result(key)


@pytest.mark.parametrize("key", ["seed", "trainer", "trainer.devices", "model.name", "names", "data.rooted"])
def test_a_key_that_only_resembles_a_neutral_one_affects_the_result(key):
    assert affects_result(key)


def test_result_overrides_leave_out_every_way_of_typing_a_neutral_key():
    neutral = [
        "profile=cpu",
        "trainer=gpu",
        "++threads=2",
        "+trainer.profiler=simple",
        "~logger",
        "hydra/launcher=slurm",
    ]
    deciding = ["trainer=mine", "+trainer.max_steps=3", "recipe/cjrc=grid", "~callbacks.fgm"]
    assert result_overrides([*neutral, *deciding]) == deciding
