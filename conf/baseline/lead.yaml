# @package _global_
# No model, for experiment=bert_att: the opening of the first document.
defaults:
  - override /model: lead
  - override /recipe/bert_att: null
