# @package _global_
# For experiment=bert_att: the encoder with only start and end pointers above it.
defaults:
  - /preset/plain_bert: ${profile}
  - /recipe/plain_bert: null
  - override /model: plain_bert_${profile}
