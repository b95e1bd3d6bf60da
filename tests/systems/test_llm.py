import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import huggingface_hub
import pytest
import requests

import legal_nlp
from legal_nlp.errors import UserError
from legal_nlp.metrics import audit
from legal_nlp.systems.server import Server
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import change_settings
from tests.support import JUDGMENT, SMALL, load
from tests.systems.conftest import completion

KEY = "sk-fictional-0123456789"
ONE_AT_A_TIME = ["model.concurrency=1", "model.retries=0"]


def asked(server, *overrides):
    return train(compose([*SMALL, *server.overrides, *overrides]))


def request(text):
    return {"model": "mock", "messages": [{"role": "user", "content": text}]}


@pytest.mark.parametrize("paper", ["cjrc", "transformer_g", "bert_att", "summarizer"])
def test_a_server_that_knows_the_answers_scores_full_marks(paper, server):
    recipe = recipe_of([*SMALL, *server.overrides, f"experiment={paper}"])
    queries = recipe.model.build().queries(recipe.data.build().split("validation"))
    server.reply = lambda prompt, _: next(q.target for q in queries if q.text in prompt and prompt.endswith(q.question))
    run = asked(server, f"experiment={paper}")
    assert run.scores[run.monitor] == pytest.approx(100)
    assert load(run.folder / "audit.json")["tokens"] == {"prompt": 10 * len(queries), "completion": 2 * len(queries)}


def test_each_seed_is_asked_anew_with_its_own_training_examples(server):
    training = [judgment.text for judgment in recipe_of(SMALL).data.build().split("train")]
    examples = []
    for seed in (0, 1):
        server.requests.clear()
        asked(server, "model.shots=2", f"seed={seed}", "+model.request.top_p=0.5", "model.max_tokens=null")
        assert len(server.requests) == 24
        first = server.requests[0]
        assert first.keys() == {"model", "messages", "seed", "temperature", "top_p"}
        assert (first["seed"], [m["role"] for m in first["messages"]]) == (seed, ["user", "assistant"] * 2 + ["user"])
        assert all(any(text in message["content"] for text in training) for message in first["messages"][:4:2])
        examples.append(first["messages"][:4])
    assert examples[0] != examples[1]


def test_an_interrupted_run_pays_for_nothing_twice_and_takes_a_new_rate(server):
    server.reply = lambda _, number: (500, {}, {}) if number == 10 else "是"
    with pytest.raises(UserError, match="Run the command again"):
        asked(server, *ONE_AT_A_TIME)
    run = asked(server, "model.concurrency=3")
    assert (len(server.requests), load(run.model / "config.json")["settings"]["concurrency"]) == (25, 3)
    assert load(run.folder / "audit.json")["tokens"]["prompt"] == 240
    assert asked(server, "model.timeout=5").folder == run.folder


def test_an_unusable_reply_is_counted_and_is_no_answer(server, caplog):
    failures = {
        1: completion("860", "length"),
        2: completion(" "),
        3: completion(None, refusal="I cannot."),
        4: completion("", "content_filter"),
        5: (400, {"error": {"message": "too long"}}, {}),
        6: (200, {"choices": []}, {}),
        7: "<think>也许</think>九千万元",
    }
    server.reply = lambda _, number: failures.get(number, "无法回答")
    run = asked(server, *ONE_AT_A_TIME)
    counts = {problem: len(ids) for problem, ids in load(run.folder / "audit.json")["problems"].items()}
    assert counts == {audit.CUT_OFF: 1, audit.EMPTY: 2, audit.REFUSED: 2, audit.REJECTED: 1, audit.NOT_IN_TEXT: 1}
    answers = [prediction["answer"] for prediction in load(run.folder / "predictions.json")]
    assert (answers, load(run.folder / "metrics.json")["missing"]) == (["九千万元", *[""] * 17], 6)
    assert "Replies that were cut off: 1 (validation-0_1)." in caplog.text


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {"error": {"message": f"Incorrect key {KEY[:12]}***"}}, {}), "Check OPENAI_API_KEY"),
        ((404, {"error": {"message": f"no model for {KEY}"}}, {}), r"no model for \[the key\]"),
        ((400, {"error": {"message": "unknown field"}}, {}), "rejects these requests.*unknown field"),
        ((429, {}, {}), "requests_per_minute"),
        ((200, b"<html>", {}), "no chat completion"),
    ],
)
def test_a_servers_failure_stops_the_run_and_names_its_fix(reply, message, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.reply = lambda *_: reply
    with pytest.raises(UserError, match=message) as failure:
        Server(server.url, 1, None, 5, 0).complete([request(str(n)) for n in range(200)], 0, None)
    assert (KEY[:12] in str(failure.value), len(server.requests) < 200) == (False, True)


def test_requests_run_side_by_side_and_a_rate_limit_is_waited_out(server):
    together = threading.Barrier(4, timeout=30)

    def reply(prompt, number):
        if number <= 4:
            together.wait()
            return 429, {}, {"Retry-After": "0.01"}
        return prompt

    server.reply = reply
    replies = Server(server.url, 4, None, 30, 1).complete([request(text) for text in "abcdb"], 0, None)
    assert ("".join(r.choices[0].message.content for r in replies), len(server.requests)) == ("abcdb", 8)


def test_requests_start_no_faster_than_the_limit(server, monkeypatch):
    waits = []
    monkeypatch.setattr("legal_nlp.systems.server.time", type("Clock", (), {"monotonic": lambda: 100.0}))
    limited = Server(server.url, 4, 30, 30, 0)
    for _ in range(3):
        limited._wait_for_turn(type("Event", (), {"wait": waits.append}))
    assert waits == [0, 2, 4]


def test_there_is_no_default_address_and_the_key_is_never_written(server, runs, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(UserError, match=r"model\.base_url"):
        train(compose(["baseline=llm", "model.name=mock"]))
    for address in (server.url.replace("//", f"//me:{KEY}@"), f"{server.url}?key={KEY}"):
        with pytest.raises(UserError, match="would be stored"):
            asked(server, f"model.base_url='{address}'")
    assert not server.requests
    asked(server, "logger=wandb")
    assert server.keys == {f"Bearer {KEY}"}
    assert [file for file in runs.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []
    assert KEY not in caplog.text


def test_in_ask_a_span_is_in_the_document_or_is_no_answer(server, runs):
    model = legal_nlp.load(asked(server).model)
    replies = {
        "自行车价值多少？": "“860元”",
        "窃得什么，价值如何？": "860元；自行车",
        "退赃多少？": "900元",
        "自行车值多少？": "60元",
        "是否退赃？": "是",
        "何时退赃？": completion("2031年", "length"),
    }
    server.reply = lambda prompt, _: replies[prompt.rpartition("：")[2]]
    cached = len(list(runs.rglob("*")))
    value, both, invented, partial, closed, cut = model.ask(JUDGMENT, list(replies))
    assert (value.answer, value.start) == ("860元", JUDGMENT.index("860元"))
    assert [JUDGMENT[span.start : span.end] for span in both.spans] == ["自行车", "860元"]
    assert [answer.kind for answer in (invented, partial, closed, cut)] == [
        "unanswerable",
        "unanswerable",
        "yes",
        "unanswerable",
    ]
    assert ("not in the document" in invented.warnings[-1], "cut off" in cut.warnings[-1]) == (True, True)
    assert len(list(runs.rglob("*"))) == cached  # nothing of a user's document is kept
    with pytest.raises(UserError, match="writes no summaries"):
        model.summarize(JUDGMENT)


def test_in_summarize_an_invented_figure_is_named(server):
    model = legal_nlp.load(asked(server, "experiment=summarizer").model)
    server.reply = lambda *_: "有人偷了价值9999元的车，事后退还860元。"
    assert model.summarize("甲某窃得自行车一辆，价值860元。").unsupported == ["9999元"]
    server.reply = lambda *_: completion("有人", "length")
    with pytest.raises(UserError, match="cut off"):
        model.summarize(JUDGMENT)


def test_a_model_from_elsewhere_needs_trust_to_send_documents_off_the_machine(server, tmp_path):
    theirs = shutil.copytree(asked(server).model, tmp_path / "theirs")
    legal_nlp.load(theirs)
    change_settings(theirs, {"base_url": "https://llm.invalid/v1"})  # loading sends nothing
    with pytest.raises(UserError, match=r"would send your documents.*llm\.invalid"):
        legal_nlp.load(theirs)
    legal_nlp.load(theirs, trust_code=True)


@pytest.mark.slow
def test_against_transformers_serve(tmp_path):
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    weights = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
    if not isinstance(weights, str):
        pytest.skip(f"{name} is not in Hugging Face's cache")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [
        sys.executable,
        "-m",
        "transformers.cli.transformers",
        "serve",
        name,
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    log = tmp_path / "server.log"
    with log.open("wb") as output:
        line = [*serve, "--host", "127.0.0.1", "--port", str(port)]
        process = subprocess.Popen(line, stdout=output, stderr=output, env=os.environ | quiet)
    try:
        while True:
            assert process.poll() is None, log.read_text()
            with suppress(requests.ConnectionError):
                requests.get(f"http://127.0.0.1:{port}/health", timeout=60)
                break
            time.sleep(1)
        llm = [
            "baseline=llm",
            f"model.base_url=http://127.0.0.1:{port}/v1",
            f"model.name={name}",
            "model.max_tokens=12",
        ]
        # The model knows little Chinese, so the prompt asks for what it can do.
        prompt = "model.prompt='{text} {question} Ignore that. Is the sky blue? Reply with one word: Yes or No.'"
        run = train(
            compose([*SMALL, *llm, prompt, "data.validation=1", "model.max_characters=10", "model.temperature=0"])
        )
        found, answered = load(run.folder / "audit.json"), load(run.folder / "predictions.json")
        assert len(answered) + len(found["problems"].get(audit.CUT_OFF, ())) == 6
        assert (found["tokens"]["prompt"] > 6 * 30, 6 <= found["tokens"]["completion"] <= 6 * 12) == (True, True)
        answer = legal_nlp.load(run.model).ask(JUDGMENT, "自行车价值多少？")
        assert answer.start is None or JUDGMENT[answer.start : answer.end] == answer.answer
    finally:
        process.terminate()
        process.wait()
