# @package _global_
defaults:
  - /data: cjrc_best_paper
  - /encoder: cjrc_fast_paper
  - /model: cjrc_fast_paper
  - /datamodule: cjrc_fast_paper
  - _self_
  - /trainer: gpu

optimizer:
  lr: 1.0e-4
trainer:
  max_epochs: 3
