"""What `summarize` keeps of real judgments: `python -m checks.summaries MODEL`.

It reads the sets of `checks.extraction` and the texts in `judgments/civil/`. The ruling to keep is found here without
the product's patterns: it is OpenLaw's section, or the text after the last 判决如下, up to the costs or the notice.
"""

import argparse
import os
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

import legal_nlp
from checks.extraction import judge, openlaw

_RULING = re.compile(
    r"(?s).*(?:判决|裁定)如下(.*?)(?:[^。；]*(?:迟延|延迟)履行|[^。；、\s]{0,20}(?:受理|诉讼)费"
    r"|如不服|本(?:判决|裁定)(?:为|系|送达)|审\s*判\s*[长员]|$)"
)


def judgments(folder: Path) -> Iterator[tuple[str, str]]:
    """Each text, and the part of it that holds the ruling."""
    for held_out in (False, True):
        yield from ((text, row["判决结果"]) for text, row in openlaw(folder, held_out))
        yield from ((text, re.split(r"审\s*判\s*[长员][^，。]*年", text)[0]) for text, _ in judge(folder, held_out))
    yield from ((text := legal_nlp.read_document(path), text) for path in sorted((folder / "civil").iterdir()))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    model = legal_nlp.load(parser.parse_args().model, "cpu")
    kept, lengths, doubtful, count = [], [], 0, 0
    for text, holder in judgments(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments"):
        summary, count = model.summarize(text), count + 1
        doubtful += bool(summary.unsupported)
        if ruling := _RULING.match(holder):
            kept.append(_letters(ruling[1]) in _letters(summary.summary))
            lengths.append(sum(len(part.text) for part in summary.parts if part.label != "ruling"))
            if not kept[-1]:
                print(f"not whole: {text[:50]!r}")
    low, *_, high = statistics.quantiles(lengths, n=20)
    print(f"{count} documents, {doubtful} with an unsupported figure")
    print(f"{sum(kept)} of {len(kept)} rulings are whole in the summary, letter for letter")
    print(
        f"besides the ruling: median {statistics.median(lengths):.0f} characters, nine in ten {low:.0f} to {high:.0f}"
    )


if __name__ == "__main__":
    main()
