# @package _global_
# For experiment=bert_att: BiDAF. The paper's has encoder=word2vec.
defaults:
  - override /model: passage_bidaf_${profile}
