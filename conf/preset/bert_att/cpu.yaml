# @package _global_
defaults:
  - /data: bert_att_cpu
  - /encoder: bert_base_chinese_4
  - /model: bert_att_cpu
  - /datamodule: bert_att_paper
  - _self_
  - /trainer: auto

optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 2 # more gained nothing on validation
