# @package _global_
# For experiment=bert_att: no model, but the opening of the first document.
defaults:
  - override /model: lead
