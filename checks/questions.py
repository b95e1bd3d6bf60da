"""Questions that the fields answer: `python -m checks.questions [MODEL]`.

The questions in wordings.json were written by a language model that had not seen the rules, so no rule may be fitted
to them. They are put to the held-out judgments of `checks.extraction` and of `checks.field_accuracy`, and one that the
fields do not answer counts as wrong. With a model, each judgment whose ruling has one sum, and whose claim has
another, is also asked what the court awarded.
"""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import legal_nlp
from checks.extraction import Row, openlaw, openlaw_verdicts
from checks.field_accuracy import Record, labelled_judgments
from legal_nlp.inference.answers import answers_to
from legal_nlp.judgments.questions.decision_topics import decision_query
from legal_nlp.judgments.questions.topics import topic_of
from legal_nlp.papers.abilities import Answers
from legal_nlp.papers.results import Answer
from legal_nlp.text.amounts import amounts
from legal_nlp.text.figures import quantities

AWARDED = "法院判决赔偿多少钱？"
LABELS = {"court": "court", "case_number": "case number", "date": "date", "cause": "cause", "ruling": "ruling: start"}
DECISION_TOPICS = ("sentence", "suspension", "fine", "plaintiff_won", "judges")
PARTIES = {"原告": "一审", "被告": "一审", "上诉人": "二审"}  # OpenLaw files appellants and prosecutors under 原告


def _right(text: str, row: Row, wordings: dict[str, list[str]]) -> Iterator[tuple[str, bool]]:
    """Yield, for each question whose label the text confirms, whether its answer agrees with the label."""
    fields = legal_nlp.extract(text)
    verdicts = {v.field: v for v in openlaw_verdicts(text, fields, row) if v.borne_out}
    for topic, questions in wordings.items():
        if verdict := verdicts.get(LABELS.get(topic, "")):
            places = [fields.ruling] if topic == "ruling" else [p for p in fields.places if p.field == topic]
            words = [text[place.start : place.end] for place in places if place]
            for answer in answers_to(text, questions, None):
                yield topic, verdict.agrees and all(word in answer.answer for word in words)
        elif PARTIES.get(topic) == row["庭审程序"] and "parties: all labelled found" in verdicts:
            listed = row["被告" if topic == "被告" else "原告"].split("、")
            names = [name for name in listed if name and "检察院" not in name]
            for answer in answers_to(text, questions, None) if names else ():
                yield topic, all(name in answer.answer for name in names)


def _sums(text: str) -> set[float]:
    return {float(amount.value) for amount in amounts(text) if amount.value is not None}


def _agrees(topic: str, answer: Answer, label: Record) -> bool | None:
    """Return whether an answer about the decision is the labelled one, or None if the question does not apply."""
    words = "".join(answer.in_full.split())
    if topic == "judges" and label["judges"]:
        return all("".join(judge["name"].replace("?", "").split()) in words for judge in label["judges"])
    if topic == "plaintiff_won" and label["outcome"] in ("granted", "partly_granted", "dismissed"):
        return answer.kind == ("no" if label["outcome"] == "dismissed" else "yes")
    if len(label["defendants"]) != 1 or not (defendant := label["defendants"][0])["penalty"]:
        return None
    if topic == "sentence" and defendant["months"] is not None:
        return (defendant["months"], defendant["days"]) in (figure.value for figure in quantities(words))
    if topic == "suspension":
        return answer.kind == ("yes" if defendant["suspended_months"] else "no")
    if topic == "fine" and defendant["fine"]:
        return _sums(words) == {defendant["fine"]}
    return None


def _right_on_decision(text: str, label: Record, wordings: dict[str, list[str]]) -> Iterator[tuple[str, bool]]:
    for topic in DECISION_TOPICS:
        for answer in answers_to(text, wordings[topic], None):
            if (agrees := _agrees(topic, answer, label)) is not None:
                yield topic, agrees


def _awards(name: str, texts: list[str]) -> Iterator[str]:
    """Yield how often the model alone, and `ask`, give the sum that was awarded where another was claimed."""
    model = legal_nlp.load(name)
    assert isinstance(model.predictor, Answers)
    outcomes: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        fields = legal_nlp.extract(text)
        claims = "".join(text[section.start : section.end] for section in fields.sections if section.name == "claims")
        if fields.ruling and len(awarded := _sums(fields.ruling.text)) == 1 and _sums(claims) - awarded:
            with model.hardware.autocast():
                given = {"the model alone": model.predictor.answer(text, [AWARDED])[0]}
            for how, answer in (given | {"ask": model.ask(text, AWARDED)}).items():
                sums = _sums(answer.answer)
                outcomes[how].append("right" if sums == awarded else "another sum" if sums else "no sum")
    for how, kinds in outcomes.items():
        yield f"{AWARDED} {how}: " + ", ".join(f"{kind} {kinds.count(kind)}" for kind in sorted(set(kinds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    args, data = parser.parse_args(), Path(os.environ["LEGAL_NLP_DATA"])
    wordings = json.loads(Path(__file__).with_name("wordings.json").read_text(encoding="utf-8"))
    rows, by_topic = list(openlaw(data / "judgments", held_out=True)), defaultdict(list)
    results = [result for text, row in rows for result in _right(text, row, wordings)]
    for document, label in labelled_judgments(data / "judgments", "held-out"):
        results += _right_on_decision(document.text, label, wordings)
    for topic, right in results:
        by_topic[topic].append(right)
    for topic, rights in by_topic.items():
        print(f"{topic}: {sum(rights) / len(rights):.1%} of {len(rights)}, in {len(wordings[topic])} wordings")
    taken = [
        question for question in wordings["other"] if topic_of(question, "二审") or decision_query(question, "二审")
    ]
    print(f"Of {len(wordings['other'])} questions about something else, the fields answer {len(taken)}: {taken}")
    if args.model:
        every = [*rows, *openlaw(data / "judgments", held_out=False)]
        print(*_awards(args.model, [text for text, _ in every]), sep="\n")


if __name__ == "__main__":
    main()
