import hydra
import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.errors import UserError
from legal_nlp.tables.jobs import expand
from legal_nlp.tables.spec import list_specs
from legal_nlp.training.config import CONF, compose, instantiate, plain, quote, quote_if_needed
from legal_nlp.training.fit import build, build_trainer
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.identity import canonical
from legal_nlp.training.plan import plan


def options(group):
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


EXPERIMENTS = [[f"experiment={e}", f"profile={p}"] for e in options("experiment") for p in options("profile")]
GROUPS = ("encoder", "trainer", "callbacks", "logger", "noise", "recipe/cjrc")
BY_PROFILE = ("augmentation", "pretraining", "baseline")
SWITCHES = [[f"{group}={name}"] for group in GROUPS for name in options(group)] + [
    [f"{group}={name}", f"profile={p}"] for group in BY_PROFILE for name in options(group) for p in options("profile")
]


def parse(override):
    return OverridesParser.create().parse_overrides([override])[0]


@pytest.mark.parametrize("overrides", EXPERIMENTS + SWITCHES, ids=" ".join)
def test_every_config_instantiates_with_the_tiny_encoder(overrides):
    config = plain(compose(overrides))
    for group in ("data", "encoder"):  # these may need a download, so they are built but not read
        canonical(group, config[group])
        assert instantiate(config[group]).describe()
    demo = plain(compose([overrides[0] if overrides in EXPERIMENTS else "experiment=cjrc", "pretraining=reading"]))
    config |= {group: demo[group] for group in ("data", "encoder")}
    if config["pretraining"]:
        canonical("data", config["pretraining"]["data"])
        config["pretraining"]["data"] = demo["pretraining"]["data"]
    for fitted in (step.config for step in plan(config).steps if step.identity["kind"] == "fit"):
        model, _ = build(fitted, instantiate(fitted["data"]))
        build_trainer(fitted, Hardware.choose("cpu"), None, [])
        assert type(model).__name__ == fitted["model"]["_target_"].rpartition(".")[2]


def test_those_configs_use_every_file():
    used = set()
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        for overrides in EXPERIMENTS + SWITCHES:
            choices = hydra.compose("config", overrides, return_hydra_config=True).hydra.runtime.choices
            used |= {CONF / group.partition("@")[0] / f"{name}.yaml" for group, name in choices.items()}
    assert set(CONF.rglob("*.yaml")) - used == {CONF / "config.yaml"}


@pytest.mark.parametrize("profile", options("profile"))
@pytest.mark.parametrize("name", list_specs())
def test_every_tables_rows_compose(name, profile):
    jobs = expand(name, list_specs()[name], [f"profile={profile}", "seed=0"]).jobs
    rows = [row for row in list_specs()[name].rows if profile in (row.profiles or [profile])]
    assert [job.config["profile_name"] for job in jobs] == [profile] * len(rows)


def test_the_paper_profile_has_the_papers_reader():
    config = plain(compose(["profile=paper", "callbacks=fgm"]))
    stated = {"max_length": 512, "max_question_length": 32, "max_answer_length": 55, "n_best": 20}
    assert config["model"].items() >= (stated | {"windows_per_question": None, "match_embedding": False}).items()
    assert (config["encoder"]["name"], config["callbacks"]["fgm"]["epsilon"]) == ("hfl/chinese-roberta-wwm-ext", 1)


def test_the_paper_profile_has_the_papers_generator():
    fit = plain(compose(["profile=paper", "augmentation=unanswerable"]))["augmentation"]["steps"]["questions"]["fit"]
    assert fit["model"].items() >= {"max_length": 512, "max_question_length": 32, "beam_width": 2}.items()
    assert (fit["optimizer"]["lr"], fit["trainer"]["max_epochs"]) == (1e-5, 20)


@given(st.text("甲 ,='\"\\/[]a", max_size=8))
def test_a_quoted_value_parses_back(text):
    assert parse(f"key={quote(text)}").value() == text


def test_chinese_values_need_no_quotes():
    assert compose(["paths.data=/数据/第1批 (新)"]).paths.data == "/数据/第1批 (新)"
    swept = parse(quote_if_needed("key=甲,b,乙", sweep=True)).sweep_string_iterator()
    assert [parse(f"key={value}").value() for value in swept] == ["甲", "b", "乙"]


@pytest.mark.parametrize(
    ("override", "message"), [("profile=cpuu", "Did you mean 'cpu'"), ("optimizer.lrr=1", "lrr"), ("seed", "--cfg")]
)
def test_a_wrong_override_is_explained(override, message):
    with pytest.raises(UserError, match=message):
        compose([override])
