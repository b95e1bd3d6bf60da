from collections import Counter

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Kind
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.upstream.augmentation import GeneratedQuestions
from legal_nlp.training.config import compose, resolve
from legal_nlp.training.job import train
from legal_nlp.training.parsing import parse
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.store import Store
from tests.support import SMALL, load


def test_generated_questions_are_counted_shared_out_and_filtered(runs):
    reader, unscreened = load_model(train(compose(SMALL)).model), compose([*SMALL, "augmentation=unanswerable"])
    train(unscreened)
    written = Store(runs).folder(plan(parse(resolve(unscreened))).fit.inputs["questions"])
    readings = reader.read(cjrc.read(written / "questions.json"))
    confidences = [reading.confidence for reading in readings.values()]
    middle = (min(confidences) + max(confidences)) / 2
    screened = ["augmentation.answered=drop", f"augmentation.steps.screening.confidence={middle}"]
    cfg = compose([*SMALL, "augmentation=unanswerable", *screened])
    train(cfg)
    steps, store, corpus = plan(parse(resolve(cfg))), Store(runs), CjrcDemo(8, 4, 4)
    folders = {role: store.folder(step) for role, step in steps.fit.inputs.items()}
    generated = cjrc.read(folders["questions"] / "questions.json")
    assert [j.text for j in generated] == [j.text for j in corpus.split("train")]
    assert load(folders["questions"] / "metrics.json")["distinct"] == len({j.questions[0].text for j in generated})
    sure = {name for name, r in readings.items() if r.answer and r.confidence >= middle}
    assert 0 < len(sure) == load(folders["screening"] / "metrics.json")["answered with confidence"] < 8
    assert store.read(steps.fit, "metrics.json")["data"]["questions"] == 48 + 8 - len(sure)

    def added(**options):
        mixed = GeneratedQuestions(**options).apply(corpus, folders)
        assert [mixed.split(name) for name in ("validation", "test")] == [
            corpus.split("validation"),
            corpus.split("test"),
        ]
        return {q.id: q.kind for judgment in mixed.split("train") for q in judgment.questions[6:]}

    assert Counter(added().values()) == {Kind.UNANSWERABLE: 8}
    assert added().keys() - added(answered="drop").keys() == sure
    assert [len(added(share=share)) for share in (0, 0.25, 0.5)] == [0, 2, 4]
