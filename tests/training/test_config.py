import json
import shutil
import subprocess
import sys
from functools import cache

import hydra
import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from legal_nlp.cli import main
from legal_nlp.errors import UserError
from legal_nlp.files import PROJECT, write_json, write_text
from legal_nlp.tables.spec import read_spec
from legal_nlp.tables.sweep import expand
from legal_nlp.training.build import build_model
from legal_nlp.training.config import (
    CONF,
    compose,
    compose_cached,
    config_dir,
    initialize_hydra,
    quote,
    quote_if_needed,
    resolve,
)
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.parsing import parse, recipe_of
from legal_nlp.training.steps.plan import Planner, plan, plan_without_files
from legal_nlp.training.trainer import build_trainer, quiet_lightning
from tests.support import SMALL_DATA, cjrc_file, untrained_pair, without_steps


def options(group):
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


EXPERIMENTS = [[f"experiment={e}", f"profile={p}"] for e in options("experiment") for p in options("profile")]
GROUPS = ("encoder", "trainer", "callbacks", "logger", "noise", "recipe/cjrc", "recipe/transformer_g")
GROUPS += ("optimizer", "schedule")
BY_PROFILE = ("augmentation", "pretraining", "first_stage", "baseline")
OWNED = {
    "cjrc_fast": ("cjrc_fast",),
    "transformer_g": ("transformer_g", "cail2019", "official"),
    "bert_att": ("warm_start", "lead", "match_lstm", "passage_bidaf", "plain_bert"),
    "summarizer": (
        "bertsum",
        "opening",
        "holding",
        "textrank",
        "oracle",
        "extract",
        "_generator",
        "copynet",
        "copying",
    ),
}


def switch(group, name):
    """With the experiment that it belongs to."""
    owner = next((paper for paper, words in OWNED.items() if any(word in f"{group}={name}" for word in words)), "cjrc")
    return [f"experiment={owner}", f"{group}={name}"]


SYSTEMS = ("predictions", "llm", "generative")  # they have no defaults, and tests/systems has their tests
SWITCHES = [switch(group, name) for group in GROUPS for name in options(group)] + [
    [*switch(group, name), f"profile={p}"]
    for group in BY_PROFILE
    for name in options(group)
    if name not in SYSTEMS
    for p in options("profile")
]
SWITCHES.append([*switch("baseline", "plain_bert"), "profile=cpu", "recipe/plain_bert=comparison"])


def parse_one(override):
    return OverridesParser.create().parse_overrides([override])[0]


@cache
def on_small_data(*overrides):
    """Many configs share one, and composing is most of their test's time."""
    return resolve(compose([*overrides, *SMALL_DATA]))


@pytest.mark.parametrize("overrides", EXPERIMENTS + SWITCHES, ids=" ".join)
def test_every_config_instantiates_with_the_tiny_encoder(overrides):
    config = resolve(compose(overrides))
    for step in plan_without_files(parse(config)).steps:  # these may need a download, so they are built but not read
        assert all(node.build().describe() for node in filter(None, [step.recipe.data, step.recipe.encoder]))
    demo = on_small_data(*(o for o in overrides if o.startswith(("experiment", "pretraining"))))
    config |= {group: demo[group] for group in ("data", "encoder")}
    if config["first_stage"]:
        config["first_stage"] |= {"folds": 1, "fit": config["first_stage"]["fit"] | {"encoder": demo["encoder"]}}
    if config["pretraining"]:
        config["pretraining"]["data"] = demo["pretraining"]["data"]
    if config["teacher"]:
        config["teacher"]["encoder"] = demo["teacher"]["encoder"]
    for recipe in (step.recipe for step in plan_without_files(parse(config)).steps if step.kind == "fit"):
        model = (
            untrained_pair(recipe)[0]
            if recipe.is_trained
            else build_model(without_steps(recipe), recipe.data.build(), {})
        )
        with quiet_lightning():
            build_trainer(recipe, Hardware.choose("cpu"))
        assert type(model).__name__ == recipe.model.target.rpartition(".")[2]


@cache
def cached_choice(group, name):
    """What that option holds by itself."""
    with initialize_hydra():
        return OmegaConf.to_container(hydra.compose(None, [f"+{group}={name}"])[group])


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=" ".join)
def test_what_is_typed_wins(experiment):
    """A group's option arrives whole, and a key arrives at all, whatever the experiment and the profile say."""
    typed = {
        "encoder": "bert_base_chinese_3",
        "data": "cjrc_demo",
        "model": "span_only_paper",
        "datamodule": "bidaf_paper",
    }
    typed |= {"callbacks": "fgm", "logger": "csv", "noise": "buried"}
    keys = ["trainer=cpu", "pretraining=none", "first_stage=none", "optimizer.lr=0.25", "trainer.max_epochs=77"]
    cfg = compose([*(f"{group}={name}" for group, name in typed.items()), *keys, *experiment])
    config = OmegaConf.to_container(cfg)
    assert {group: config[group] for group in typed} == {
        group: cached_choice(group, name) for group, name in typed.items()
    }
    assert (cfg.trainer.accelerator, cfg.pretraining, cfg.first_stage) == ("cpu", {}, {})
    assert (cfg.optimizer.lr, cfg.trainer.max_epochs) == (0.25, 77)


@pytest.mark.parametrize("name", options("encoder"))
@pytest.mark.parametrize("recipe", ["cjrc_best cpu", "summarizer paper", "transformer_g_best cpu"])
def test_every_encoder_replaces_a_recipes_own(recipe, name):
    overrides = [f"{key}={value}" for key, value in zip(("experiment", "profile"), recipe.split(), strict=True)]
    assert compose([*overrides, f"encoder={name}"]).encoder == cached_choice("encoder", name)


def user_folder(folder, files):
    for name, text in files.items():
        write_text(folder / f"{name}.yaml", text)
    return config_dir(folder)


def test_a_users_experiment_extends_ours_and_may_have_presets_of_its_own(tmp_path):
    defaults = "[cjrc, _self_, {optional /preset/mine: '${profile}'}, override /encoder: word2vec]"
    files = {
        "experiment/mine": f"# @package _global_\ndefaults: {defaults}\nmodel: {{stride: 7}}",
        "preset/mine/cpu": "# @package _global_\noptimizer: {lr: 0.5}",
    }
    mine = ["experiment=mine", user_folder(tmp_path, files)]
    cfg = compose([*mine, "profile=cpu"])
    assert (cfg.model.stride, cfg.model.max_length, cfg.optimizer.lr, cfg.encoder.window) == (7, 192, 0.5, 5)
    assert compose(mine).optimizer.lr == compose().optimizer.lr


def test_an_edited_copy_of_an_experiment_or_its_preset_has_the_new_learning_rate(tmp_path):
    experiment, preset = ((CONF / f"{name}.yaml").read_text() for name in ("experiment/cjrc", "preset/cjrc/demo"))
    files = {
        "experiment/short": experiment + "optimizer: {lr: 0.25}",
        "experiment/whole": experiment.replace("cjrc/", "whole/"),
        "preset/whole/demo": preset.replace("lr: 3.0e-3", "lr: 0.5"),
    }
    for name, rate in {"short": 0.25, "whole": 0.5}.items():
        assert compose([f"experiment={name}", user_folder(tmp_path, files)]) == compose([f"optimizer.lr={rate}"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("experiment/mine", "# @package _global_\r\ndefaults: [cjrc, _self_]\r\nprofiles: {demo: {}}", "preset/NAME/"),
        ("preset/cjrc/demo", "# @package _global_\noptimizer: {lr: 0.5}", "Give it another name"),
    ],
)
@pytest.mark.parametrize("command", [["train", "--cfg", "job"], ["table", "cjrc-fgm", "--dry-run"]])
def test_a_file_that_hydra_would_ignore_is_refused_by_name(tmp_path, capsys, name, text, message, command):
    user_folder(tmp_path, {name: text})
    assert main([*command, "--config-dir", str(tmp_path)]) == 1
    error = capsys.readouterr().err
    assert f"{name}.yaml" in error
    assert message in error


def test_a_profiles_section_from_any_other_source_is_refused():
    with pytest.raises(UserError, match="no longer read"):
        resolve(compose(["+profiles.demo.seed=1"]))


@pytest.mark.parametrize("profile", ["cpu", "paper"])
@pytest.mark.parametrize(
    ("experiment", "own_file", "group", "key"),
    [
        ("cjrc", "data.train=我的[1].json", "data", "questions_per_judgment"),
        ("cjrc_best", "data.train=mine.json", "data", "questions_per_judgment"),
        ("bert_att_best", "data.train=[mine.json]", "datamodule", "most_questions"),
        ("bert_att_best", "own_data=mine.csv", "datamodule", "most_questions"),
    ],
)
def test_a_users_training_file_is_cut_short_only_on_request(experiment, own_file, group, key, profile):
    overrides = [f"experiment={experiment}", f"profile={profile}", own_file]
    assert getattr(recipe_of(overrides), group).arguments[key] is None
    assert compose([*overrides, f"{group}.{key}=5"])[group][key] == 5


def test_under_cpu_every_question_of_a_users_training_file_is_trained_on(tmp_path):
    for name in ("train", "test"):
        answers = [{"text": "", "answer_start": -1}]
        questions = [
            {"id": f"{name}{n}", "question": "谁？", "answers": answers, "is_impossible": "true"} for n in range(8)
        ]
        write_json(tmp_path / f"{name}.json", cjrc_file(*questions, context=name))
    files = ["data.train=train.json", "data.validation=test.json", "data.test=test.json"]
    (judgment,) = recipe_of(["profile=cpu", f"paths.data={quote(str(tmp_path))}", *files]).data.build().split("train")
    assert len(judgment.questions) == 8


OWN_OPTIONS = {
    "optimizer/mine": "{_target_: torch.optim.SGD, lr: 0.5, warmup: 0.3}",
    "trainer/long": "{defaults: [auto, _self_], max_epochs: 30}",
    "experiment/mine": "# @package _global_\n"
    "defaults: [cjrc, _self_, override /optimizer: mine, override /trainer: long]\noptimizer: {lr: 2}",
}


@pytest.mark.parametrize("profile", options("profile"))
def test_a_users_optimizer_and_trainer_win_over_the_preset(tmp_path, profile):
    common = [f"profile={profile}", "recipe/cjrc=grid", user_folder(tmp_path, OWN_OPTIONS)]
    cfg = compose(["optimizer=mine", "trainer=long", "optimizer.warmup=0.4", *common])
    assert (cfg.optimizer.lr, cfg.optimizer.warmup, cfg.trainer.max_epochs) == (0.5, 0.4, 30)
    cfg = compose(["experiment=mine", *common])
    assert (cfg.optimizer.lr, cfg.optimizer.warmup, cfg.trainer.max_epochs) == (2, 0.3, 30)


@pytest.mark.parametrize("later", ["baseline=bidaf", "experiment=mine"])
def test_a_users_optimizer_is_refused_where_a_later_file_would_replace_its_values(tmp_path, capsys, later):
    overrides = ["optimizer=mine", later, user_folder(tmp_path, OWN_OPTIONS)]
    for function in (compose, compose_cached):
        with pytest.raises(UserError, match=r"mine\.yaml sets optimizer\.lr to 0\.5"):
            function(overrides)
    assert main(["train", "--config-dir", str(tmp_path), "optimizer=mine", later]) == 1
    assert "optimizer.lr=VALUE" in capsys.readouterr().err
    assert compose([*overrides, "optimizer.lr=0.5"]).optimizer.lr == 0.5


STOCK_HYDRA = """
import json, sys
import hydra
from omegaconf import OmegaConf

with hydra.initialize_config_dir(sys.argv[1], version_base="1.3"):
    configs = [hydra.compose("config", overrides) for overrides in json.loads(sys.argv[2])]
print(json.dumps([OmegaConf.to_container(cfg, resolve=True, throw_on_missing=True) for cfg in configs]))
assert not [name for name in sys.modules if name.partition(".")[0] == "legal_nlp"]
"""


def test_stock_hydra_composes_every_experiment_and_profile_with_nothing_of_ours_imported():
    command = [sys.executable, "-c", STOCK_HYDRA, str(CONF), json.dumps(EXPERIMENTS)]
    stock = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert stock == [resolve(compose_cached(overrides)) for overrides in EXPERIMENTS]


def test_help_lists_only_options_that_are_files(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["train", "--help"])
    listing = capsys.readouterr().out.partition("Groups")[2].partition("Keys")[0]
    groups = dict(line.split(": ") for line in listing.splitlines()[1:] if ": " in line)
    listed = {CONF / group / f"{name}.yaml" for group, names in groups.items() for name in names.split(", ")}
    assert listed == {path for path in CONF.glob("*/**/*.yaml") if not path.is_relative_to(CONF / "hydra")}


def test_those_configs_use_every_file():
    used = {"config"} | {f"preset/default/{profile}" for profile in options("profile")}
    with initialize_hydra():
        loader = GlobalHydra.instance().config_loader()
        systems = [[f"baseline={name}"] for name in SYSTEMS]
        for overrides in [*EXPERIMENTS, *SWITCHES, *systems, ["hydra/launcher=slurm", "hydra/sweeper=optuna"]]:
            defaults = loader.compute_defaults_list("config", overrides, RunMode.RUN).defaults
            used |= {default.config_path for default in defaults}
    assert {path.relative_to(CONF).with_suffix("").as_posix() for path in CONF.rglob("*.yaml")} - used == set()


def test_a_cached_config_is_resolved_under_the_present_environment(monkeypatch, runs):
    runs.mkdir()
    overrides = ["experiment=summarizer", "profile=cpu", "optimizer.lr=1e-4", "model.top=1"]
    compose_cached(overrides)
    monkeypatch.setattr("legal_nlp.training.config._composed", {})
    monkeypatch.setenv("LEGAL_NLP_DATA", "elsewhere")
    expected = resolve(compose(overrides))
    monkeypatch.setattr("legal_nlp.training.config.initialize_hydra", None)
    assert repr(resolve(compose_cached(overrides))) == repr(expected)


def test_an_edit_is_never_answered_with_a_cached_config(tmp_path, monkeypatch, runs):
    runs.mkdir()
    conf = shutil.copytree(CONF, tmp_path / "conf", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr("legal_nlp.training.config.CONF", conf)
    monkeypatch.setitem(ConfigStore.instance().repo, "noise", {})
    for rate in (0.25, 0.5):
        (conf / "noise/edited.yaml").write_text(f"rate: {rate}")
        assert compose_cached(["noise=edited"]).noise.rate == rate
    for rate in (0.25, 0.5):
        ConfigStore.instance().store("stored", {"rate": rate}, "noise")
        assert compose_cached(["noise=stored"]).noise.rate == rate


SPECS = {path.stem: read_spec(path) for path in sorted(PROJECT.glob("experiments/*/*.yaml"))}  # tables and recipes
KNOWN = {}


@cache
def rows_of(name, profile):
    return {job.row.name: job.recipe for job in expand(name, SPECS[name], [f"profile={profile}", "seed=0"]).jobs}


def steps_of(recipe):
    """As `sketch`, but each class's code is read once for all the rows."""
    return Planner(recipe, "fp32", without_files=True, memo=KNOWN).plan()


@pytest.mark.parametrize("profile", ["cpu", "paper"])
@pytest.mark.parametrize("name", SPECS)
def test_every_tables_rows_compose_and_no_two_are_the_same_steps(name, profile):
    recipes = rows_of(name, profile).values()
    rows = [row for row in SPECS[name].rows if profile in (row.profiles or [profile])]
    assert [recipe.labels.profile for recipe in recipes] == [profile] * len(rows)
    if not SPECS[name].counts:
        assert len({steps_of(recipe).steps[-1].name for recipe in recipes}) == len(rows)


@pytest.mark.parametrize(
    ("table", "row", "encoder"),
    [
        ("cjrc-comparison", "span-only", "google-bert/bert-base-chinese"),
        ("cjrc-comparison", "the paper's reader", "hfl/chinese-roberta-wwm-ext"),
        ("cail2020-comparison", "official baseline", "hfl/chinese-roberta-wwm-ext"),
        ("dureader-comparison", "BERT", "google-bert/bert-base-chinese"),
        ("dureader-comparison", "BERT_Att", "google-bert/bert-base-chinese"),
        ("summary-comparison", "BERT", "google-bert/bert-base-chinese"),
        ("summary-comparison", "BERTSUM-XNTL", "hfl/chinese-xlnet-mid"),
    ],
)
def test_under_the_paper_profile_a_row_has_the_encoder_that_its_paper_names(table, row, encoder):
    assert rows_of(table, "paper")[row].encoder.arguments["name"] == encoder


def test_the_paper_profiles_summarisers_have_the_papers_batch_and_our_safeguards():
    recipes = rows_of("summary-comparison", "paper").values()
    fits = {step.name: step.recipe for each in recipes for step in steps_of(each).steps if step.kind == "fit"}.values()
    trained = [fit.config for fit in fits if fit.is_trained]
    assert len(trained) == 5 + 7  # every row reads the same extractors
    for config in trained:
        assert config["datamodule"]["batch_size"] * config["trainer"]["accumulate_grad_batches"] == 8
        assert config["optimizer"]["lr"] * config["optimizer"].get("head_lr_scale", 1) >= 3e-5
        assert "search" not in config["model"] or (config["model"]["min_length"] and config["model"]["no_repeat"])
    literal = steps_of(rows_of("summary-modules", "paper")["the paper's one rate"]).fit.steps
    assert {tuple(step.recipe.config["optimizer"][key] for key in ("lr", "head_lr_scale")) for step in literal} == {
        (1e-6, 1)
    }


def test_the_paper_profile_has_the_papers_reader():
    config = resolve(compose(["profile=paper", "callbacks=fgm"]))
    stated = {"max_length": 512, "max_question_length": 32, "max_answer_length": 55, "n_best": 20}
    assert config["model"].items() >= (stated | {"windows_per_question": None, "match_embedding": False}).items()
    assert (config["encoder"]["name"], config["callbacks"]["fgm"]["epsilon"]) == ("hfl/chinese-roberta-wwm-ext", 1)


def test_the_paper_profile_has_the_papers_generator():
    fit = resolve(compose(["profile=paper", "augmentation=unanswerable"]))["augmentation"]["steps"]["questions"]["fit"]
    assert fit["model"].items() >= {"max_length": 512, "max_question_length": 32, "beam_width": 2}.items()
    assert (fit["optimizer"]["lr"], fit["trainer"]["max_epochs"]) == (1e-5, 20)


def test_the_paper_profile_has_the_papers_transformer_g():
    config = resolve(compose(["experiment=transformer_g", "profile=paper", "pretraining=cail2019"]))
    stated = {"max_length": 512, "max_sentences": 59, "max_entities": 140, "max_nodes": 200, "stride": 1}
    assert config["model"].items() >= (stated | {"width": None, "match_embedding": False}).items()
    assert (config["model"]["tagger"]["name"], config["datamodule"]["placement"]) == ("hanlp", "first")
    assert (config["pretraining"]["optimizer"]["lr"], config["pretraining"]["trainer"]["max_epochs"]) == (3e-5, 10)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["experiment=transformer_g", "noise=wrong_characters"], "This noise is for the paper cjrc"),
        (["experiment=transformer_g", "pretraining=reading"], "for the paper cjrc"),
        (["experiment=transformer_g", "model.stride=0"], "model.stride=0 is not valid"),
        (["experiment=transformer_g", "+model.strid=2"], "Did you mean 'stride'"),
        (["experiment=transformer_g", "tagger.name=jieba"], "jieba"),
        (["ensemble=2"], "makes no ensembles"),
    ],
)
def test_what_a_paper_does_not_take_is_refused_in_planning(overrides, message):
    with pytest.raises(UserError, match=message):
        plan(recipe_of([*overrides, *SMALL_DATA]))


@given(st.text("甲 ,='\"\\/[]a", max_size=8))
def test_a_quoted_value_parses_back(text):
    assert parse_one(f"key={quote(text)}").value() == text


def test_chinese_values_need_no_quotes():
    assert compose(["paths.data=/数据/第1批 (新)"]).paths.data == "/数据/第1批 (新)"
    swept = parse_one(quote_if_needed("key=甲,b,乙", sweep=True)).sweep_string_iterator()
    assert [parse_one(f"key={value}").value() for value in swept] == ["甲", "b", "乙"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("profile=cpuu", "Did you mean 'cpu'"),
        ("optimizer.lrr=1", "Did you mean 'lr'"),
        ("experimnt=cjrc", "Did you mean 'experiment'"),
        ("modle.stride=1", "Did you mean 'model'"),
        ("seed", "--cfg"),
    ],
)
def test_a_wrong_override_is_explained(override, message):
    with pytest.raises(UserError, match=message):
        compose([override])
