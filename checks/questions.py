"""Questions about whole judgments: `python -m checks.questions [MODEL]`.

The held-out judgments of `checks.extraction` are asked the questions in wordings.json, which a language model wrote
apart from the patterns. With no model, a question that the fields do not answer counts as wrong. With one, each
judgment whose ruling has one sum, and whose claim has another, is also asked what the court awarded.
"""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import legal_nlp
from checks.extraction import Row, openlaw, openlaw_verdicts
from legal_nlp.inference.answers import answers_to
from legal_nlp.judgments.questions.topics import topic_of
from legal_nlp.papers.abilities import Answers
from legal_nlp.papers.results import Answer
from legal_nlp.text.figures import quantities

AWARDED = "法院判决赔偿多少钱？"
LABELS = {"court": "court", "case_number": "case number", "date": "date", "cause": "cause", "ruling": "ruling: start"}
PARTIES = {"原告": "一审", "被告": "一审", "上诉人": "二审"}  # OpenLaw files appellants and prosecutors under 原告


def _refusing(text: str, questions: list[str]) -> list[Answer]:
    return [Answer.closed(question, text, "unanswerable", 0, []) for question in questions]


def _right(text: str, row: Row, wordings: dict[str, list[str]]) -> Iterator[tuple[str, bool]]:
    """For each question whose label the text confirms, whether it is answered with words that agree with the label."""
    fields = legal_nlp.extract(text)
    verdicts = {each.field: each for each in openlaw_verdicts(text, fields, row) if each.borne_out}
    for topic, questions in wordings.items():
        if verdict := verdicts.get(LABELS.get(topic, "")):
            places = [fields.ruling] if topic == "ruling" else [p for p in fields.places if p.field == topic]
            words = [text[place.start : place.end] for place in places if place]
            for answer in answers_to(text, questions, _refusing):
                yield topic, verdict.agrees and all(each in answer.answer for each in words)
        elif PARTIES.get(topic) == row["庭审程序"] and "parties: all labelled found" in verdicts:
            listed = row["被告" if topic == "被告" else "原告"].split("、")
            names = [name for name in listed if name and "检察院" not in name]
            for answer in answers_to(text, questions, _refusing) if names else ():
                yield topic, all(name in answer.answer for name in names)


def _sums(text: str) -> set[float]:
    return {float(each.value[0]) for each in quantities(text) if each.kind == "sum" and each.value[0] is not None}


def _awards(name: str, texts: list[str]) -> Iterator[str]:
    model = legal_nlp.load(name)
    assert isinstance(model.predictor, Answers)
    outcomes: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        fields = legal_nlp.extract(text)
        claims = "".join(text[each.start : each.end] for each in fields.sections if each.name == "claims")
        if fields.ruling and len(awarded := _sums(fields.ruling.text)) == 1 and _sums(claims) - awarded:
            with model.hardware.autocast():
                given = {"the model alone": model.predictor.answer(text, [AWARDED])[0]}
            for how, answer in (given | {"ask": model.ask(text, AWARDED)}).items():
                found = _sums(answer.answer)
                outcomes[how].append("right" if found == awarded else "another sum" if found else "no sum")
    for how, each in outcomes.items():
        yield f"{AWARDED} {how}: " + ", ".join(f"{kind} {each.count(kind)}" for kind in sorted(set(each)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    args, data = parser.parse_args(), Path(os.environ["LEGAL_NLP_DATA"])
    wordings = json.loads(Path(__file__).with_name("wordings.json").read_text(encoding="utf-8"))
    rows, by_topic = list(openlaw(data / "judgments", held_out=True)), defaultdict(list)
    for topic, right in (each for text, row in rows for each in _right(text, row, wordings)):
        by_topic[topic].append(right)
        by_topic["all"].append(right)
    for topic, rights in by_topic.items():
        print(f"{topic}: {100 * sum(rights) / len(rights):.1f}% of {len(rights)}")
    taken = [question for question in wordings["other"] if topic_of(question, "二审")]
    print(f"Of {len(wordings['other'])} questions about something else, the fields answer {len(taken)}: {taken}")
    if args.model:
        every = [*rows, *openlaw(data / "judgments", held_out=False)]
        print(*_awards(args.model, [text for text, _ in every]), sep="\n")


if __name__ == "__main__":
    main()
