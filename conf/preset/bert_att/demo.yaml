# @package _global_
defaults:
  - /data: bert_att_demo
  - /encoder: tiny
  - /model: bert_att_demo
  - /datamodule: bert_att_demo
  - _self_
  - /trainer: auto

optimizer:
  lr: 2.0e-3
  head_lr_scale: 7
trainer:
  max_epochs: 4
