"""That the benchmark is fair and runs. Nothing here asserts a speed."""

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import ask, batching, commands, contenders, documents, graphs, streaming
from benchmarks.onnx_runtime import predict_onnx
from benchmarks.race import operations, race
from benchmarks.workload import Workload, draw_rounds, training_windows
from legal_nlp.data.downloads import fetch
from legal_nlp.inference.answers import answers_to
from legal_nlp.inference.model import load
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.evidence import as_record
from legal_nlp.training.launch.hardware import Hardware
from tests.support import JUDGMENT, SMALL, TRANSFORMER_G, built

TINY = ["encoder=tiny", "data=cjrc_demo", *SMALL]


@pytest.fixture(scope="module")
def workload():
    return Workload(TINY, draw_rounds(training_windows(TINY), [1, 2, 3]))


def test_the_limit_counts_the_operations_that_torch_counts():
    bert = FromScratch(width=32, layers=3).build(["甲"]).transformer
    bert.set_attn_implementation("eager")
    with FlopCounterMode(display=False) as counter:
        bert(torch.ones(1, 50, dtype=torch.long))
    assert operations(bert.config, 50) == counter.get_total_flops()


@pytest.mark.parametrize("tuned", [False, True])
def test_the_baselines_get_the_rounds_own_tokens(workload, tuned):
    _, rounds = contenders.question_answering(workload, tuned)
    for batches, windows in zip(rounds, workload.rounds, strict=True):
        lengths = [batch["attention_mask"].sum(dim=1).tolist() for batch in batches]
        assert [n for batch in lengths for n in batch] == (sorted if tuned else list)(map(len, windows))
        assert [batch["input_ids"].shape[1] for batch in batches] == [max(n) if tuned else 512 for n in lengths]


@pytest.mark.parametrize("name", ["train_transformers", "predict_transformers", "train_ours", "predict_ours"])
def test_each_contender_laps_once_a_round(workload, name):
    laps, options = [], {"tuned": True} if "transformers" in name else {}
    getattr(contenders, name)(workload, Hardware.choose("cpu", "fp32"), lambda: laps.append(1), **options)
    assert len(laps) == 3


def test_a_race_leaves_out_the_warm_up(workload):
    results = race("", {"ours": contenders.predict_ours}, len, workload, Hardware.choose("cpu", "fp32"))
    assert results["limit"].rates == [16, 24]
    assert (len(results["ours"].rates), results["ours"].peak_gb > 0) == (2, True)


def test_the_graph_benchmark_builds_every_graph_and_times_the_graph_layers_alone():
    tiny = ["encoder=tiny", "data=transformer_g_demo", "model.width=8", *SMALL]
    assert graphs.building(tiny).items() >= {"questions": 16, "graphs": 16}.items()
    assert graphs.step_share(tiny, 1).keys() == {"step_seconds", "graph_seconds", "share"}
    _, model, datamodule = built(*TRANSFORMER_G)
    graphs.graph_pass(model, model.collate(datamodule.training_examples()), Hardware.choose("cpu", "fp32"))
    assert all((p.grad is not None) == ("graph_attention" in name) for name, p in model.named_parameters())


def test_the_streaming_benchmark_trains_on_a_file_of_the_size_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train, _, test = fetch("demo-dureader", tmp_path / "data")
    files = [f"data.train=[{train}]", f"data.test=[{test}]"]
    start = streaming.start_up([*files, "encoder=tiny", "model.width=8"], 1.5 * train.stat().st_size / 1e9)
    assert start["questions"] == pytest.approx(720, rel=0.05)


def test_the_document_benchmark_measures_each_length(small_run):
    measured = documents.by_length(str(small_run.model), TINY, 1, (50, 900))
    assert [(each["characters"], each["peak_gb"] > 0) for each in measured] == [(50, True), (900, True)]


@pytest.mark.parametrize("graph", ["plain", "optimised"])
def test_an_onnx_graph_in_fp32_laps_once_a_round_and_changes_no_answer(workload, graph):
    laps = []
    assert predict_onnx(workload, Hardware.choose("cpu", "fp32"), lambda: laps.append(1), graph) == 0
    assert len(laps) == 3


def test_the_int8_graph_reports_the_share_of_answers_that_it_changes(workload):
    assert 0 <= predict_onnx(workload, Hardware.choose("cpu", "fp32"), lambda: None, "int8") < 1


def test_batching_takes_fewer_calls():
    tiny = ["encoder=tiny", "data=summarizer_demo", "model.width=8", *SMALL]
    for costs in (batching.match_lstm(2, 20), batching.generation("none", tiny, judgments=4, length=3)):
        assert costs["batched"]["calls"] < costs["apart"]["calls"] * 2 / 3


@pytest.mark.slow
@pytest.mark.real_data
def test_the_benchmark_of_commands_runs_each_command_and_its_function(real_file, monkeypatch):
    real_file(commands.JUDGMENTS)
    monkeypatch.setenv("LEGAL_NLP_DATA", str(real_file(commands.LABELLED).parents[1]))
    measured = commands.measure(["trainer=cpu"], 1, commands.SIZES[:1])
    timed = " ".join(case["name"].split()[0] for case in measured if "function" in case)
    assert timed == "text extract ask summarize predict score data compare table runs export export"


def test_the_race_of_ask_runs_the_rivals_own_network_on_its_own_windows(small_run):
    ours, theirs = (load(small_run.model, "cpu", "fp32") for _ in range(2))
    reader = ours.predictor
    batch = reader.collate(reader.prepare([as_record(JUDGMENT * 5, ["谁？", "自行车价值多少？"])]))
    for expected, actual in zip(reader(batch), ask.in_onnx_runtime(theirs).predictor(batch), strict=True):
        assert 0 < (expected.exp() - actual.exp()).abs().max() < 0.02
    assert [len(turns) for turns in ask.race([ours, theirs], [(JUDGMENT, ask.CRIMINAL[:2])] * 11)] == [2, 2]


@pytest.mark.real_data
def test_the_race_has_200_judgments_and_no_question_that_the_fields_answer(real_file):
    real_file("elements/labour.jsonl")
    asked = ask.workload(real_file("judgments/judge-criminal.jsonl").parents[1])
    assert len(dict(asked)) == 200
    for text, questions in asked[:6]:
        assert all("no model" in answer.warnings[-1] for answer in answers_to(text, questions, None))


def test_an_export_is_raced_on_the_answers_of_its_reader(small_run):
    exported, reader = ask.Exported(str(small_run.model)), load(small_run.model, "cpu", "fp32").reader()
    questions = ask.CRIMINAL[:2]
    for theirs, ours in zip(exported.ask(JUDGMENT, questions), reader.answer(JUDGMENT, questions), strict=True):
        assert (theirs["question"], theirs["confidence"]) == (ours.question, pytest.approx(ours.confidence, abs=1e-4))
    records = [as_record(JUDGMENT, questions)]
    assert reader.decode(records, exported.outputs(records)) == reader.predict(records)
