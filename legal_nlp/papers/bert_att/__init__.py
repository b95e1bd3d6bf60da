"""BERT_Att (基于BERT_Att的机器阅读理解模型), on DuReader."""

from legal_nlp.data.dureader import TASK
from legal_nlp.papers import Paper

PAPER = Paper(
    name="bert_att",
    version=1,
    task=TASK,
    models={
        "BertAtt": "legal_nlp.papers.bert_att.model.BertAtt",
        "MatchLstm": "legal_nlp.papers.bert_att.match_lstm.MatchLstm",
        "PassageBidaf": "legal_nlp.papers.bert_att.baselines.PassageBidaf",
        "PlainBert": "legal_nlp.papers.bert_att.baselines.PlainBert",
        "Lead": "legal_nlp.papers.bert_att.answers.Lead",
        "RunPicker": "legal_nlp.papers.bert_att.picker.RunPicker",
    },
    decoding_keys=("max_answer_length", "rank_prior", "consensus", "tidy"),
)
