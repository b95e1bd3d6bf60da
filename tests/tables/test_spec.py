import pytest
import yaml

from legal_nlp.errors import UserError
from legal_nlp.tables.spec import find_spec
from legal_nlp.tables.sweep import expand

SPEC = {"title": "步长", "rows": [{"name": "短"}], "panels": [{"title": "F1", "metrics": ["f1"]}]}
CELL = {"row": "短", "column": "validation/f1"}


def written(tmp_path, encoding="utf-8", **changes):
    (tmp_path / "mine.YAML").write_text(yaml.safe_dump(SPEC | changes, allow_unicode=True), encoding, newline="\r\n")
    return tmp_path / "mine.YAML"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_users_spec_reads_in_any_encoding(tmp_path, encoding):
    name, spec = find_spec(written(tmp_path, encoding))
    assert (name, spec.title, list(spec.columns)) == ("mine", "步长", ["validation/f1"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"row": []}, "unknown field `row`"),
        ({"rows": [{"name": "短"}] * 2}, "2 rows are named"),
        ({"panels": []}, "either `panels`"),
        ({"rows": [{"name": "短", "published": {"validation/F1": 1}}]}, "Did you mean 'validation/f1'"),
        ({"claims": [{"text": "", "higher": CELL, "lower": CELL | {"row": "长"}}]}, "no row '长'"),
    ],
)
def test_a_wrong_spec_names_the_file_and_the_fault(tmp_path, changes, message):
    with pytest.raises(UserError, match=f"mine.YAML: .*{message}"):
        find_spec(written(tmp_path, **changes))


def test_a_rows_profile_overrides_come_last_and_on_that_profile_alone(tmp_path):
    short = {"name": "短", "overrides": ["model.stride=8"], "profile_overrides": {"cpu": ["model.stride=4"]}}
    spec = find_spec(written(tmp_path, rows=[short, {"name": "长"}], profile_overrides={"cpu": ["model.stride=64"]}))

    def strides(profile):
        return [job.recipe.model.arguments["stride"] for job in expand(*spec, [f"profile={profile}"]).jobs]

    assert (strides("cpu"), strides("demo")[0]) == ([4, 64], 8)


@pytest.mark.parametrize(("split", "scores_test"), [("validation", False), ("test", True), ("held_out", True)])
def test_the_test_split_is_scored_only_for_a_panel_that_needs_it(tmp_path, split, scores_test):
    spec = find_spec(written(tmp_path, panels=[{"title": "F1", "metrics": ["f1"], "splits": [split]}]))
    (job,) = expand(*spec, ["seed=0"]).jobs
    assert job.recipe.config["test"] is scores_test
