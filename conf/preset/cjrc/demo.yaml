# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: tiny
  - /model: cjrc_demo
  - /datamodule: cjrc_paper
  - _self_
  - /recipe/cjrc: null
  - /trainer: auto

optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 2
