# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: cjrc_fast_demo
  - /model: cjrc_fast_demo
  - /datamodule: cjrc_fast_paper
  - _self_
  - /trainer: auto

optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 1
