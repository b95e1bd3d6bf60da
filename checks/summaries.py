"""What `summarize` keeps of real judgments: `python -m checks.summaries MODEL [--sample N]`.

It reads the third of the judgments that a hash reserves for it, so develop the rules on the rest. The ruling and the
issues to keep are found here without the product's rules. With --sample, it prints 40 judgments with their summaries
instead, to be read against each other. Samples with different numbers share no judgment.
"""

import argparse
import os
import random
import re
import statistics
from collections.abc import Callable
from pathlib import Path

import legal_nlp
from checks.corpus import CorpusJudgment, documents, short_hash
from checks.labelled_sample import draw
from legal_nlp.papers.results import Summary

SIGNATURE = r"审\s*判\s*[长员][^，。]*年"
RULING = re.compile(
    r"(?s).*(?:判决|裁定)如下(.*?)(?:[^。；]*(?:迟延|延迟)履行|[^。；、\s]{0,20}(?:受理|诉讼)费"
    r"|如不服|本(?:判决|裁定)(?:为|系|送达|自)|审\s*判\s*[长员]|$)"
)
STATES_ISSUES = re.compile("本院(?:经审[查理]|再审)?认为[^。]{0,60}焦点")
# How many judgments of each source a sample has. The first kind is the hardest: judgments that name their 焦点.
SAMPLE = {"焦点": 10, "openlaw-export": 9, "openlaw-more": 10, "judge-criminal": 4, "supreme-court": 6, "civil": 1}
SAMPLED_LENGTHS = range(1000, 12_000)  # characters: a shorter document hardly needs a summary


def is_reserved(document: CorpusJudgment) -> bool:
    """Return whether the judgment is among those that the rules are not developed on."""
    return int(short_hash(document.text), 16) % 3 == 0


def sample(corpus: list[CorpusJudgment], number: int) -> list[CorpusJudgment]:
    """Return the sample with the number, from the reserved judgments that are not in the labelled sample."""
    labelled = {document.text for _, document in draw(corpus)}
    reserved = [
        document
        for document in corpus
        if is_reserved(document) and document.text not in labelled and len(document.text) in SAMPLED_LENGTHS
    ]
    random.Random(0).shuffle(reserved)
    drawn = []
    for kind, size in SAMPLE.items():
        pool = [document for document in reserved if kind == ("焦点" if "焦点" in document.text else document.source)]
        drawn += pool[(number - 1) * size : number * size]
    return drawn


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def report(corpus: list[CorpusJudgment], summarize: Callable[[str], Summary]) -> None:
    """Print how many summaries keep the ruling and the issues, and how long they are."""
    rulings, issues, lengths, unsupported, dangling = [], [], [], 0, 0
    for document in corpus:
        summary = summarize(document.text)
        parts = {part.label: part.text for part in summary.parts}
        unsupported += bool(summary.unsupported)
        dangling += bool(re.search("(?:判决|裁定|决定)如下[：:]?$", parts.get("finding", "")))
        lengths.append(sum(len(text) for label, text in parts.items() if label != "ruling"))
        if ruling := RULING.match(re.split(SIGNATURE, document.text)[0]):
            rulings.append(_letters(ruling[1]) in _letters(summary.summary))
        if STATES_ISSUES.search(document.text):
            issues.append("焦点" in parts.get("finding", "")[:60])
    low, *_, high = statistics.quantiles(lengths, n=20)
    median = statistics.median(lengths)
    print(f"{len(corpus)} documents, {unsupported} with an unsupported figure, {dangling} whose findings end in 如下")
    print(f"{sum(rulings)} of {len(rulings)} rulings are whole in the summary, letter for letter")
    print(f"{sum(issues)} of {len(issues)} findings open with the 焦点 that the court names after 本院认为")
    print(f"besides the ruling: median {median:.0f} characters, nine in ten {low:.0f} to {high:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--sample", type=int, metavar="N", help="print the Nth sample, counted from 1")
    args = parser.parse_args()
    model = legal_nlp.load(args.model, "cpu")
    corpus = list(documents(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments"))
    if not args.sample:
        report([document for document in corpus if is_reserved(document) and _letters(document.text)], model.summarize)
        return
    for document in sample(corpus, args.sample):
        print(f"## {document.source} {document.row}\n{model.summarize(document.text).summary}\n\n{document.text}\n")


if __name__ == "__main__":
    main()
