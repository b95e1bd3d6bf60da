"""Questions that do not fit the case: `python -m checks.mismatched_questions MODEL`.

CJRC's validation questions are asked of judgments with another cause of action: of other validation passages, and of
the held-out whole judgments of `checks.extraction`. Any answer counts as false, though a general question may fit.
"""

import argparse
import os
from pathlib import Path
from random import Random

import legal_nlp
from checks.extraction import openlaw
from legal_nlp.judgments.questions.answers import asks_for_field
from legal_nlp.papers.cjrc.corpus import CjrcFiles

QUESTIONS, SURE = 400, 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--only", choices=["passages", "whole judgments"])
    args = parser.parse_args()
    model, data = legal_nlp.load(args.model), os.environ["LEGAL_NLP_DATA"]
    passages = CjrcFiles(data, "cjrc/dev_ground_truth.json", "cjrc/test_ground_truth.json").split("validation")
    whole = [text for text, _ in openlaw(Path(data, "judgments"), held_out=True)]
    documents = {
        "passages": [(passage.text, passage.cause) for passage in passages],
        "whole judgments": [(text, cause) for text in whole if (cause := legal_nlp.extract(text).cause)],
    }
    for name in [args.only] if args.only else documents:
        rng, texts, answers = Random(0), documents[name], []
        for question, own in rng.sample([(q.text, j.cause) for j in passages for q in j.questions], QUESTIONS):
            text = rng.choice([text for text, cause in texts if own not in cause and cause not in own])
            answers.append(model.ask(text, question))
        given = [each for each in answers if each.kind != "unanswerable" and not asks_for_field(each.question)]
        sure = [each for each in given if each.confidence > SURE]
        print(f"{name}: of {QUESTIONS} questions the model answers {len(given)}, and {len(sure)} above {SURE}.")
        for each in sure:
            print(f"  {each.confidence:.2f} {each.question} {each.answer}")


if __name__ == "__main__":
    main()
