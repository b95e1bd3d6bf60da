# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: tiny
  - /model: cjrc_quick_demo
  - /datamodule: cjrc_quick_paper
  - _self_
  - /trainer: auto

optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 2
