# @package _global_
defaults:
  - /data: transformer_g_demo
  - /encoder: tiny
  - /tagger: rjieba
  - /model: transformer_g_best_demo
  - /datamodule: transformer_g_best_paper
  - _self_
  - /trainer: auto

optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 3
