"""BERT_Att (基于BERT_Att的机器阅读理解模型), on DuReader."""

from legal_nlp.data.dureader import TASK
from legal_nlp.papers import Paper

_TRAINED = ("BertAtt", "MatchLstm", "PassageBidaf", "PlainBert", "RunPicker")
PAPER = Paper(
    name="bert_att",
    version=1,
    task=TASK,
    models={name: f"{__name__}.module.{name}" for name in _TRAINED} | {"Lead": f"{__name__}.baselines.lead.Lead"},
    decoding_keys=("max_answer_length", "rank_prior", "consensus", "tidy"),
)
