"""Answers of several spans: `python -m checks.multi_span MODEL...`.

The model is scored on the fifth of CAIL2021's multi-span questions that `cjrc_best` holds out, less those whose passage
nearly repeats one that it trains on. The metric is the contest's: F1 over the spans' characters, joined.
"""

import argparse
from statistics import fmean

import legal_nlp
from legal_nlp.data import cjrc
from legal_nlp.papers.cjrc.best.sources import multi_span_split
from legal_nlp.papers.cjrc.module import TypedReader
from legal_nlp.text.overlap import repeats
from legal_nlp.training.parsing import recipe_of


def held_out_questions() -> list[cjrc.Judgment]:
    corpus = recipe_of(["experiment=cjrc_best", "profile=cpu"]).data.build()
    held_out = multi_span_split(map(corpus.path, corpus.cail2021)).held_out
    trained_on = {judgment.text for judgment in corpus.split("train") + corpus.unlabelled_judgments()}
    repeated = repeats((judgment.text for judgment in held_out), trained_on)
    return [judgment for judgment, repeat in zip(held_out, repeated, strict=True) if not repeat]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    names, judgments = parser.parse_args().models, held_out_questions()
    for name in names:
        model = legal_nlp.load(name)
        assert isinstance(model.predictor, TypedReader)
        with model.hardware.autocast():
            answers = model.predictor.read(judgments)
        scores = cjrc.score(judgments, {question: answer.answer for question, answer in answers.items()})
        several = sum(len(answer.spans) > 1 for answer in answers.values())
        confidence = fmean(answer.confidence for answer in answers.values())
        print(f"{name}: F1 {scores.figure('f1'):.1f} and EM {scores.figure('em'):.1f} on {len(answers)} questions.")
        print(f"  {several} answers have several spans. The mean confidence is {confidence:.2f}.")


if __name__ == "__main__":
    main()
