# @package _global_
# BiDAF, for experiment=bert_att. The paper's has encoder=word2vec.
defaults:
  - override /model: passage_bidaf
