# @package _global_
defaults:
  - /data: cjrc_cpu
  - /encoder: bert_base_chinese_4
  - /model: cjrc_cpu
  - /datamodule: cjrc_cpu
  - _self_
  - /recipe/cjrc: null
  - /trainer: auto

optimizer:
  lr: 1.0e-4
  head_lr_scale: 10
trainer:
  max_epochs: 2
