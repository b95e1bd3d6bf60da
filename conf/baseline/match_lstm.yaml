# @package _global_
# For experiment=bert_att: Match-LSTM, with the keys of passage_bidaf. The paper's has encoder=word2vec.
defaults:
  - override /model: match_lstm_${profile}
