"""BERT_Att (基于BERT_Att的机器阅读理解模型), on DuReader."""

from legal_nlp.data.dureader import TASK
from legal_nlp.papers import Paper

_CLASSES = {
    "module": ["BertAtt", "MatchLstm", "PassageBidaf", "PlainBert"],
    "baselines.lead": ["Lead"],
    "best.module": ["RunPicker"],
}

PAPER = Paper(
    name="bert_att",
    version=1,
    task=TASK,
    models={name: f"{__name__}.{module}.{name}" for module, names in _CLASSES.items() for name in names},
    decoding_keys=("max_answer_length", "rank_prior", "consensus", "tidy"),
)
