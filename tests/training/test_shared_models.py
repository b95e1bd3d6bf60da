"""A saved model in a zip, or on a hub."""

import shutil
import zipfile
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import constants, hf_api, hf_hub_url

import legal_nlp
from legal_nlp.cli import main
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.papers.predictor import Origin
from legal_nlp.systems.llm import Llm
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import change_settings, load_model, save_ensemble, save_model
from legal_nlp.training.steps.names import find_model, published_model
from legal_nlp.training.steps.plan import plan
from tests.encoders import save_encoder
from tests.support import JUDGMENT, SMALL, TRANSFORMER_G, built, cjrc_file, load, question, save, save_lines
from tests.training.mock_hub import serving

QUESTION = "自行车价值多少？"
OWN_MODULE = """
from pathlib import Path
from legal_nlp.papers.cjrc.module import CjrcReader

class Greeter(CjrcReader):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.greeting = (Path(__file__).resolve().parent / "greeting.txt").read_text()
"""


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serving() as mock:
        # The client reads HF_ENDPOINT once, into these three.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, mock.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", mock.url)
        monkeypatch.setattr(hf_api.api, "endpoint", mock.url)
        assert hf_hub_url("lab/reader", "config.json").startswith(mock.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        yield mock


@pytest.fixture(params=["zip", "hub"])
def share(request, tmp_path):
    """Return a function that puts a folder in a zip or on the hub, and returns what then names it."""

    def shared(folder, name="reader"):
        if request.param == "zip":
            zipfile.main(["-c", path := str(tmp_path / f"{name}.zip"), str(folder)])
            return path
        request.getfixturevalue("hub").upload(f"lab/{name}", folder)
        return f"hf://lab/{name}"

    return shared


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_answers_as_its_folder_does(share, small_run):
    answers = [legal_nlp.load(model).ask(JUDGMENT, QUESTION) for model in (share(small_run.model), small_run.model)]
    assert answers[0] == answers[1]


def test_the_commands_take_it(share, small_run, tmp_path, capsys):
    given, labelled = share(small_run.model), save(tmp_path / "q.json", cjrc_file(question("1", "860元")))
    for name, model in [("shared", given), ("own", small_run.model)]:
        assert main(["predict", str(model), str(labelled), "-o", str(tmp_path / f"{name}.json")]) == 0
    assert load(tmp_path / "shared.json") == load(tmp_path / "own.json")
    (document := tmp_path / "a.txt").write_text(JUDGMENT, encoding="utf-8")
    assert main(["ask", given, str(document), "-q", QUESTION]) == 0
    assert "A: " in capsys.readouterr().out
    assert main(["export", given, "--format", "onnx", "-o", str(tmp_path / "onnx")]) == 0


def test_training_starts_from_it_as_from_its_folder(share, small_run, tmp_path):
    rows = [{"text": f"第{n}号。{JUDGMENT}", "question": QUESTION, "answer": "860元"} for n in range(5)]
    overrides = [*SMALL, f"own_data={save_lines(tmp_path / 'a.jsonl', rows)}"]
    shared, own = ([*overrides, f"start_from={model}"] for model in (share(small_run.model), small_run.model))
    assert plan(recipe_of(shared)).fit.name == plan(recipe_of(own)).fit.name
    torch.testing.assert_close(built(*shared)[1].state_dict(), load_model(small_run.model).state_dict())


def test_it_joins_an_ensemble_that_can_be_shared_in_turn(share, tmp_path):
    save_model(built(*TRANSFORMER_G)[1], single := tmp_path / "single")
    save_ensemble([share(single), single], both := tmp_path / "both")
    assert contents(both / "members/0") == contents(single)
    assert contents(find_model(share(both, "both"), tmp_path / "runs")) == contents(both)


def test_its_code_runs_only_if_it_is_trusted(share, tmp_path, monkeypatch):
    module = f"greeter_{tmp_path.name}"
    (own := tmp_path / "own").mkdir()
    (own / f"{module}.py").write_text(OWN_MODULE)
    (own / "greeting.txt").write_text("hello")
    monkeypatch.syspath_prepend(own)
    given = share(train(compose([*SMALL, f"model._target_={module}.Greeter"])).model)
    shutil.rmtree(own)
    with pytest.raises(UserError, match="--trust-code"):
        load_model(given)
    assert load_model(given, trust_code=True).greeting == "hello"


def test_it_sends_no_document_to_its_server_unless_it_is_trusted(share, tmp_path):
    model = Llm("cjrc", "https://llm.invalid/v1", "any", "{text}{question}")  # saving and loading send nothing
    model.origin = Origin("cjrc")
    save_model(model, tmp_path / "llm")
    with pytest.raises(UserError, match="would send your documents"):
        load_model(share(tmp_path / "llm"))


def test_a_saved_model_has_no_path_and_no_training_text(tmp_path):
    private, text = tmp_path / "private-folder", "被告人乙某在青石渡口藏匿了一只檀木箱子"
    encoder = save_encoder("bert", private / "encoder")
    rows = [{"text": f"第{n}号。{text}。{JUDGMENT}", "question": QUESTION, "answer": "860元"} for n in range(5)]
    labels = save_lines(private / "labels.jsonl", rows)
    answers = save(private / "answers.json", {f"validation-{n}_1": "YES" for n in range(4)})
    trained = ["experiment=cjrc_best", *encoder, f"own_data={labels}", "trainer.max_epochs=1", *SMALL[-3:]]
    for overrides in (trained, [*SMALL, "baseline=predictions", f"model.file={answers}"]):
        held = b"".join(contents(train(compose(overrides)).model).values())
        assert [secret for secret in (tmp_path.name, text[8:14]) if secret.encode() in held] == []


def test_a_model_is_downloaded_once_and_a_revision_or_a_folder_chooses_it(hub, small_run, tmp_path, runs):
    hub.upload("lab/models", small_run.model)
    change_settings(shutil.copytree(small_run.model, tmp_path / "second/reader"), {"n_best": 3})
    (tmp_path / "second/other.txt").write_text("not needed")
    hub.upload("lab/models", tmp_path / "second", "v2")
    wanted = {"hf://lab/models": small_run.model, "hf://lab/models@v2/reader": tmp_path / "second/reader"}
    for is_cached in (False, True):
        hub.requests.clear()
        for address, folder in wanted.items():
            assert contents(find_model(address, runs)) == contents(folder)
        assert bool(hub.requests) != is_cached
        assert not any("other.txt" in request for request in hub.requests)


def test_a_download_that_failed_is_finished_the_next_time(hub, small_run, runs):
    hub.upload("lab/reader", small_run.model)
    hub.withheld.add("encoder/model.safetensors")
    with pytest.raises(UnavailableError, match="could not be downloaded"):
        find_model("hf://lab/reader", runs)
    hub.withheld.clear()
    assert contents(find_model("hf://lab/reader", runs)) == contents(small_run.model)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("hf://lab/mistyped", "could not be downloaded: 404"),
        ("hf://lab/encoder@v9", "could not be downloaded: 404"),
        ("hf://lab/encoder", "not a model that legal-nlp saved"),
        ("hf://encoder", "no model's address"),
        ("hf://lab/with space", "no model's address"),
        ("hf://datasets/lab/encoder", "a dataset's address"),
    ],
)
def test_a_wrong_address_is_explained_and_no_file_is_downloaded(hub, small_run, address, message):
    hub.upload("lab/encoder", small_run.model / "encoder")
    with pytest.raises(UserError, match=message):
        legal_nlp.load(address)
    assert not any("/resolve/" in request for request in hub.requests)


def test_a_mistyped_local_name_opens_no_connection(hub, small_run, runs):
    hub.upload("lab/reader", small_run.model)
    for name in ("lab/reader", "cjrc-fgm/with FGM", "lab/reader.zip", "hf/lab/reader"):
        with pytest.raises(UnavailableError, match="is not a saved model"):
            legal_nlp.load(name)
    assert (hub.requests, published_model("lab/reader.zip", runs)) == ([], None)


def zip_of(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(str(name), content)
    return path


@pytest.mark.parametrize("form", ["{}", "runs/steps/a/model/{}", "模型\\{}"])
def test_a_zip_gives_its_model_at_any_depth_and_nothing_else(small_run, tmp_path, runs, form):
    files = {form.format(name): content for name, content in contents(small_run.model).items()}
    others = {} if form == "{}" else {"__MACOSX/._config.json": b"", "../notes.txt": b""}
    folder = find_model(zip_of(tmp_path / "a.ZIP", files | others), runs)
    assert contents(folder) == contents(small_run.model)
    assert not list(tmp_path.rglob("notes.txt"))


def test_a_zip_that_changes_is_unpacked_anew(small_run, tmp_path, runs):
    first = find_model(path := zip_of(tmp_path / "a.zip", contents(small_run.model)), runs)
    assert find_model(path, runs) == first
    assert (find_model(zip_of(path, contents(small_run.model) | {"new.txt": b""}), runs) / "new.txt").exists()


def test_a_bad_zip_is_explained_and_leaves_no_folder(small_run, tmp_path, runs, monkeypatch):
    files = contents(small_run.model)
    whole = zip_of(tmp_path / "whole.zip", files)
    (tmp_path / "cut.zip").write_bytes(whole.read_bytes()[:-99])
    (tmp_path / "altered.zip").write_bytes(whole.read_bytes().replace(b"format_version", b"format_vershun"))
    zip_of(tmp_path / "two.zip", {f"{n}/{name}": content for n in "ab" for name, content in files.items()})
    zip_of(tmp_path / "documents.zip", {"config.json": b"{}", "a.txt": JUDGMENT})
    errors = {"cut": "cannot be unpacked", "altered": "Bad CRC", "two": "2 whole", "documents": "holds no saved model"}
    for name, message in errors.items():
        with pytest.raises(UserError, match=message):
            find_model(tmp_path / f"{name}.zip", runs)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(UserError, match="has less room"):
        find_model(whole, runs)
    assert not list(runs.glob("cache/models/*/"))


def test_no_command_writes_over_the_models_zip(small_run, tmp_path):
    given = str(path := zip_of(tmp_path / "a.zip", contents(small_run.model)))
    before, labelled = path.read_bytes(), str(save(tmp_path / "q.json", cjrc_file(question("1", "860元"))))
    assert main(["predict", given, labelled, "-o", given]) == 1
    assert main(["ask", given, labelled, "-q", QUESTION, "--csv", given]) == 1
    assert path.read_bytes() == before


def test_a_zip_of_documents_still_stands_in_the_models_place(tmp_path, capsys):
    documents = zip_of(tmp_path / "documents.zip", {"a.txt": JUDGMENT})
    assert main(["ask", str(documents), "-q", "被告是谁？"]) == 0
    assert "a.txt" in capsys.readouterr().out
