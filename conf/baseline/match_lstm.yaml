# @package _global_
# For experiment=bert_att: Match-LSTM, with the keys of passage_bidaf. The paper's has encoder=word2vec.
defaults:
  - override /model: match_lstm_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.bert_att.module.MatchLstm
  demo:
    model: {defaults: [passage_bidaf_demo]}
  cpu:
    model: {defaults: [passage_bidaf_cpu]}
  paper:
    model: {defaults: [passage_bidaf_paper]}
