"""TransformerG (TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022)."""

from legal_nlp.data.cail2020 import TASK
from legal_nlp.papers import Paper

PAPER = Paper(
    name="transformer_g",
    version=1,
    task=TASK,
    models={name: f"{__name__}.module.{name}" for name in ("TransformerG", "OfficialBaseline")},
    decoding_keys=("max_answer_length", "support_threshold", "support_holds_answer", "refusal_bias"),
)
