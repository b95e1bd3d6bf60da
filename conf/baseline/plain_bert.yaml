# @package _global_
# The encoder under two pointers, for experiment=bert_att.
defaults:
  - /recipe/plain_bert: ${profile}
  - override /model: plain_bert
  - override /recipe/bert_att: null
