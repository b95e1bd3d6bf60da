# @package _global_
# Match-LSTM, for experiment=bert_att. The paper's has encoder=word2vec.
defaults:
  - override /model: match_lstm
