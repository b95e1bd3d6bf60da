"""Exported readers, held against the model that they came from."""

import json
import runpy
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import legal_nlp
from legal_nlp.cli import main
from legal_nlp.data import cjrc
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.errors import UserError
from legal_nlp.inference.evidence import widen_and_label
from legal_nlp.inference.export import export, hugging_face, onnx_graph
from legal_nlp.nn.sources import Pretrained
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.evidence import as_record
from legal_nlp.papers.cjrc.features import KINDS
from legal_nlp.papers.cjrc.module import CjrcReader, SpanReader
from legal_nlp.papers.predictor import Origin
from legal_nlp.training.saved import read_model, save_model
from tests.encoders import save_encoder
from tests.support import JUDGMENT
from tests.training import changed_models

STORED = Path(__file__).parents[1] / "stored/format-1/models"
QUESTION = "自行车价值多少？"
LINES = {"span": (0.8, 0.3), "yes": (1.1, -0.2), "no": (0.5, 0.1), "unanswerable": (1.5, 0.0)}
# Those of cjrc_best, without and with its locator, and with windows to suit shorter texts.
BEST = {"max_length": 64, "stride": 16, "windows_per_question": 1, "prediction_windows": 2, "match_embedding": True}
BEST |= {"by_expected_f1": True, "no_bias": 0.3, "calibration": LINES}
SIGNED = {kind: (*line, 0.4, -0.3, 0.2, 0.5) for kind, line in LINES.items()}
LOCATED = {"locator": True, "cues": True, "prediction_windows": 3, "enough_share": 0.8, "calibration": SIGNED}
WITHOUT_US = """
import runpy, sys
sys.modules.update(legal_nlp=None, torch=None, transformers=None)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def saved(folder, kind="bert", network=CjrcReader, frozen=0, favoured=None, **settings):
    """An untrained reader whose answers vary, on that kind of encoder."""
    named = dict(each.removeprefix("encoder.").split("=") for each in save_encoder(kind, folder / "source")[1:])
    model = network(Pretrained(**named, frozen=frozen).build(), **settings).eval()
    for name, weight in model.named_parameters():
        if not name.startswith("encoder."):
            torch.nn.init.normal_(weight, std=0.3)
    if settings.get("locator"):
        model.fit_auxiliary(CjrcDemo(train=8))
    if favoured:
        model.heads.kind.bias.data[KINDS.index(favoured)] += 6
    if settings.get("multi_span"):  # it wants several spans, and tags about half of the tokens
        batch = model.collate(model.prepare([as_record(JUDGMENT, [QUESTION])]))
        model.heads.tagger.bias.data += torch.tensor([30, -1.4 - model(batch).tags[batch.in_passage].median().item()])
    model.origin = Origin("cjrc")
    save_model(model, folder / "model")
    return model


def unchecked_answer(reader, text, question):
    """The reader's answer in the form of `ask`, which would go on to check it against the text."""
    return widen_and_label(reader.answer(text, [question])[0], text, [])


def assert_same(theirs, answer):
    ours = {key: value for key, value in asdict(answer).items() if key not in ("evidence", "warnings")}
    assert theirs == ours | {"confidence": pytest.approx(answer.confidence, abs=1e-4)}


def test_the_script_gives_the_answer_of_ask_with_neither_us_nor_torch(small_run, tmp_path, capsys):
    assert main(["export", str(small_run.model), "--format", "onnx", "-o", str(tmp_path / "导出")]) == 0
    assert "evidence" in capsys.readouterr().out
    (document := tmp_path / "判决.txt").write_text(f"{JUDGMENT}\n[SEP]" * 5, encoding="utf-8-sig", newline="\r\n")
    line = [sys.executable, "-I", "-c", WITHOUT_US, tmp_path / "导出/example.py", document, QUESTION]
    ours = legal_nlp.load(small_run.model, "cpu", "fp32").ask(document, QUESTION)
    assert_same(json.loads(subprocess.check_output(line)), ours)
    document.write_text(JUDGMENT, encoding="gbk")
    with pytest.raises(SystemExit, match="cannot be read as UTF-8"):
        runpy.run_path(tmp_path / "导出/example.py")["main"]([str(document), QUESTION])


@pytest.mark.parametrize(
    ("kind", "settings", "favoured"),
    [
        *(("bert", BEST | {"frozen": 1}, favoured) for favoured in LINES),
        ("bert", BEST | LOCATED, "no"),
        ("bert", BEST | LOCATED, "unanswerable"),
        ("bert", BEST | LOCATED, "span"),
        ("bert", BEST | LOCATED | {"multi_span": True, "calibrate_on_lists": True}, "span"),
        ("xlm-roberta", {"max_length": 96, "stride": 48, "n_best": 3, "max_answer_length": 4}, "span"),
        ("electra", BEST | {"by_expected_f1": False, "refusal_bias": 1.0}, "span"),
    ],
)
def test_the_graph_has_every_head_and_the_script_every_setting(kind, settings, favoured, tmp_path):
    model = saved(tmp_path, kind, favoured=favoured, **settings)
    export(tmp_path / "model", "onnx", tmp_path / "out")
    script = runpy.run_path(tmp_path / "out/example.py")["Reader"](tmp_path / "out")

    batch = model.collate(model.prepare([as_record(JUDGMENT * 3, [QUESTION]), as_record("甲某", ["谁", "何时退赃？"])]))
    given = [batch.ids, batch.segments, batch.ids != model.encoder.tokenizer.pad_id, batch.shared, batch.in_passage]
    named = {name: each.long().numpy() for name, each in zip(onnx_graph.INPUTS[:-1], given, strict=True)}
    named["cues"] = None if batch.type_features is None else batch.type_features.numpy()
    outputs = script.session.run(None, {each.name: named[each.name] for each in script.session.get_inputs()})
    for theirs, ours in zip(outputs, model(batch), strict=True):
        np.testing.assert_allclose(np.exp(theirs), ours.exp().detach(), atol=1e-5, rtol=1e-4)

    ours, kinds, most_spans = read_model(tmp_path / "model"), set(), 0
    asked = [(j.text, q.text) for j in demo.judgments("train", 3) for q in j.questions]
    for text, question in [*asked, ("\u200b", QUESTION)]:
        assert_same(script.ask(text, question), answer := unchecked_answer(ours, text, question))
        kinds.add(answer.kind)
        most_spans = max(most_spans, len(answer.spans))
    assert favoured in kinds
    assert (most_spans > 1) == ("multi_span" in settings)


@pytest.mark.parametrize(
    ("kind", "network"),
    [("bert", CjrcReader), ("xlm-roberta", SpanReader), ("electra", CjrcReader), ("longformer", SpanReader)],
)
def test_transformers_loads_it_and_points_as_we_do(kind, network, tmp_path):
    model = saved(tmp_path, kind, network, frozen=int(kind == "bert"))
    left_out = export(tmp_path / "model", "transformers", out := tmp_path / "out")
    stock, loaded = transformers.AutoModelForQuestionAnswering.from_pretrained(out, output_loading_info=True)
    assert not any(loaded.values())
    given = transformers.AutoTokenizer.from_pretrained(out)(QUESTION, JUDGMENT, return_tensors="pt")
    if kind == "longformer":
        given["global_attention_mask"] = (torch.arange(given["input_ids"].shape[1]) <= len(QUESTION))[None].long()
    batch = model.collate(model.prepare([as_record(JUDGMENT, [QUESTION])]))
    for theirs, ours in zip(stock(**given).values(), model(batch)[-2:], strict=True):
        torch.testing.assert_close(theirs[batch.in_passage].softmax(0), ours[batch.in_passage].softmax(0))
    assert all(sentence in (out / "README.md").read_text(encoding="utf-8") for sentence in left_out)
    assert ("type head" in str(left_out), "match" in str(left_out)) == (network is CjrcReader, False)


def test_a_reader_that_depends_on_its_match_embedding_is_refused_with_both_scores(tmp_path, capsys):
    model = saved(tmp_path, match_embedding=True, max_answer_length=3)
    records = [as_record(judgment.text, [judgment.questions[0].text]) for judgment in demo.judgments("train", 12)]
    labelled = []
    for number, record in enumerate(records):  # its own answers are the references, so it scores 100
        start, end, _ = model.read([record])["0"].n_best[0]
        question = cjrc.Question(str(number), record.questions[0].text, (cjrc.Answer(record.text[start:end], start),))
        labelled.append(cjrc.Judgment("", record.text, (question,)))
    cjrc.write(tmp_path / "labelled.json", labelled)
    command = ["export", str(tmp_path / "model"), "--format", "transformers", "-o", str(tmp_path / "out")]
    assert main(command) != 0
    assert "--data FILE" in capsys.readouterr().err
    assert main([*command, "--data", str(tmp_path / "labelled.json")]) != 0
    assert "On 12 span questions, F1 is 100.0 with it" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_small_loss_is_measured_on_the_validation_split_and_reported(small_run, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(hugging_face, "MAX_F1_DROP", 100)
    assert main(["export", str(small_run.model), "--format", "transformers", "-o", str(tmp_path / "out")]) == 0
    spans = cjrc.count(demo.judgments("validation", 4))["span"]
    assert f"On {spans} span questions, F1 is" in capsys.readouterr().out


def test_lora_is_merged_and_another_change_goes_only_to_onnx(tmp_path):
    for name in ("Lora", "Adapter"):
        model = saved(tmp_path / name, network=getattr(changed_models, name))
        for key, weight in model.named_parameters():
            if "lora_B" in key:
                torch.nn.init.normal_(weight)
        save_model(model, tmp_path / name / "trained")
        export(tmp_path / name / "trained", "onnx", tmp_path / name / "onnx", trust_code=True)
        script = runpy.run_path(tmp_path / name / "onnx/example.py")["Reader"](tmp_path / name / "onnx")
        assert_same(script.ask(JUDGMENT, QUESTION), model.answer(JUDGMENT, [QUESTION])[0])
        if name == "Lora":
            export(tmp_path / "Lora/trained", "transformers", out := tmp_path / "out", trust_code=True)
            given = transformers.AutoTokenizer.from_pretrained(out)(QUESTION, JUDGMENT, return_tensors="pt")
            start = transformers.AutoModelForQuestionAnswering.from_pretrained(out)(**given).start_logits
            batch = model.collate(model.prepare([as_record(JUDGMENT, [QUESTION])]))
            torch.testing.assert_close(start[batch.in_passage].softmax(0), model(batch).start[batch.in_passage].exp())
    with pytest.raises(UserError, match=r"its encoder was changed \(.*dense was replaced"):
        export(tmp_path / "Adapter/trained", "transformers", tmp_path / "refused", trust_code=True)


@pytest.mark.parametrize("form", ["onnx", "transformers"])
@pytest.mark.parametrize(("folder", "name"), [("bert_att", "BertAtt"), ("summarizer", "Xntl")])
def test_another_model_is_refused_by_name(folder, name, form, tmp_path):
    with pytest.raises(UserError, match=f"{name} cannot be exported"):
        export(STORED / folder, form, tmp_path / "out")
    assert not (tmp_path / "out").exists()


class Sharper(CjrcReader):
    def forward(self, batch):
        return super().forward(batch)._make(2 * each for each in super().forward(batch))


def test_a_longformer_and_a_class_that_predicts_otherwise_are_refused(tmp_path):
    model = saved(tmp_path, "longformer")
    with pytest.raises(UserError, match="CjrcReader on LongformerModel cannot be exported as ONNX"):
        export(tmp_path / "model", "onnx", tmp_path / "out")
    with pytest.raises(UserError, match="a `forward` of its own"):
        onnx_graph.OnnxExporter(Sharper(model.encoder))


def test_it_replaces_nothing_and_leaves_nothing_when_it_fails(small_run, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes").write_text("kept")
    for output in (tmp_path / "mine", tmp_path / "mine/notes", small_run.model, small_run.model / "new"):
        with pytest.raises(UserError, match="Name a new"):
            export(small_run.model, "onnx", output)
    monkeypatch.setattr(np, "allclose", lambda *_, **__: False)
    with pytest.raises(UserError, match="gives other outputs"):
        export(small_run.model, "onnx", tmp_path / "mine/out")
    assert [file.name for file in (tmp_path / "mine").iterdir()] == ["notes"]
