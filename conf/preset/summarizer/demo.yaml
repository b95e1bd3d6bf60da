# @package _global_
defaults:
  - /data: summarizer_demo
  - /encoder: tiny
  - /model: summarizer_demo
  - /datamodule: summarizer_demo
  - _self_
  - /trainer: auto

optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 6
