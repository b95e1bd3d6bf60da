# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: tiny
  - /model: cjrc_best_demo
  - /datamodule: cjrc_best_paper
  - _self_
  - /trainer: auto

optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 3
