"""What tests in several folders share."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

# A job of a second or two.
SMALL_DATA = ["data.train=8", "data.validation=4", "data.test=4"]
SMALL = [*SMALL_DATA, "encoder.width=16", "trainer=cpu", "precision=fp32", "logger=none"]
AUTO = [override for override in SMALL if not override.startswith("precision")]
STACK = ["augmentation=unanswerable", "pretraining=reading"]
FAST = ["experiment=cjrc_fast", *(override.replace("encoder.", "teacher.encoder.") for override in SMALL)]
FAST += ["encoder.intermediate_size=12"]
TRANSFORMER_G = ["experiment=transformer_g", *SMALL]
BERT_ATT = ["experiment=bert_att", *SMALL]
SUMMARIZER = ["experiment=summarizer", *SMALL]

JUDGMENT = "2031年3月5日，被告人甲某在云溪镇窃得自行车一辆，价值860元。甲某已退赃。"


def on_machine(monkeypatch, precision):
    monkeypatch.setattr("legal_nlp.training.steps.plan.best_precision", lambda *_: precision)


def cjrc_file(*questions, context=JUDGMENT):
    return {"data": [{"caseid": "1", "domain": "criminal", "paragraphs": [{"context": context, "qas": [*questions]}]}]}


def question(name, *answers, text="自行车价值多少？", **more):
    references = [{"text": answer, "answer_start": JUDGMENT.find(answer)} for answer in answers]
    return {"id": name, "question": text, "answers": references, **more}


def multi_hop(sentences, text="", answer=None, support=None, name="q"):
    from legal_nlp.data.cail2020 import Question

    facts = None if support is None else [("题", number) for number in support]
    return Question(name, [("题", list(sentences))], text, answer, facts)


def web_question(*pages, text="", answers=(), kind="", opinions=(), name=1):
    from legal_nlp.data.dureader import Document, Question

    return Question(name, text, kind, [*answers], [Document("", list(page)) for page in pages], [*opinions])


def untrained_pair(recipe):
    """The untrained model and its DataModule, with no upstream step but an untrained teacher."""
    from legal_nlp.training.build import build_pair
    from legal_nlp.training.saved import write_model
    from legal_nlp.training.upstream import Teacher

    teacher = next((each for each in recipe.upstream if isinstance(each, Teacher)), None)
    if teacher is None:
        return build_pair(without_steps(recipe), {})
    with tempfile.TemporaryDirectory() as folder:
        write_model(untrained_pair(teacher.fit)[0], Path(folder, "model"))
        return build_pair(recipe, {"teacher": Path(folder)})


def built(*overrides):
    """A recipe with no upstream step, with its untrained model and its DataModule."""
    from legal_nlp.training.parsing import recipe_of

    recipe = recipe_of(overrides)
    return recipe, *untrained_pair(recipe)


def released_names(*overrides):
    """As format 1 named the steps, which hashed `auto` as it is written."""
    from legal_nlp.training.parsing import recipe_of
    from legal_nlp.training.steps.plan import Planner

    return [step.name for step in Planner(recipe_of(overrides), "auto").plan().steps]


def built_on(recipe):
    """The untrained model and its DataModule, on the recipe's finished upstream steps."""
    from legal_nlp.training.build import build_pair
    from legal_nlp.training.steps.plan import plan
    from legal_nlp.training.steps.store import Store

    inputs = plan(recipe).fit.inputs
    return build_pair(recipe, {role: Store(recipe.runtime.runs).folder(step) for role, step in inputs.items()})


def without_steps(recipe):
    from legal_nlp.training.upstream import StartFrom, StartFromPublished

    return replace(
        recipe, upstream=tuple(each for each in recipe.upstream if isinstance(each, StartFrom | StartFromPublished))
    )


def save(path, value, encoding="utf-8"):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding=encoding)
    return path


def save_lines(path, values, encoding="utf-8"):
    path.write_text("".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values), encoding=encoding)
    return path


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def command(*arguments, python=()):
    """`legal-nlp` in a process of its own."""
    line = [sys.executable, *python, "-m", "legal_nlp", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False)


def corpus_of(judgments):
    return SimpleNamespace(split=lambda _: judgments)


class Dies:
    """A callback whose job ends as one does that the system kills for its memory."""

    def __init__(self):
        os.kill(os.getpid(), signal.SIGKILL)
