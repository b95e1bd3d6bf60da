"""BERTSUM-XNTL (面向司法文书的抽取-生成式自动摘要模型), on CAIL2020's summaries."""

from legal_nlp.data.sfzy import TASK
from legal_nlp.papers import Paper

_CLASSES = {
    "module": ["Xntl", "Bertsum", "PointerGenerator", "CopyNet", "BertGenerator"],
    "best.module": ["ClausePicker"],
    "baselines.rules": ["Opening", "TextRank", "Oracle", "Extract"],
}

PAPER = Paper(
    name="summarizer",
    version=1,
    task=TASK,
    models={name: f"{__name__}.{module}.{name}" for module, names in _CLASSES.items() for name in names},
    decoding_keys=("search", "beam_width", "min_length", "no_repeat", "threshold", "target_length", "in_parts"),
    decoding_versions={"in_parts": 2, "no_repeat": 2},
)
