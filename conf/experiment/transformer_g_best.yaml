# @package _global_
# Our strongest reader for CAIL2020. It is free to leave the paper: docs/papers/transformer_g.md says how it does.
defaults:
  - transformer_g
  - optional /recipe/transformer_g_best: ${profile}
  - _self_
  - override /pretraining: cail2019_support

model:
  match_embedding: true
  inherit_heads: true
  support_holds_answer: true
datamodule:
  placement: support
