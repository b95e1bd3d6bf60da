# @package _global_
defaults:
  - /data: transformer_g_cpu
  - /encoder: bert_base_chinese_4
  - /tagger: rjieba
  - /model: transformer_g_cpu
  - /datamodule: transformer_g_cpu
  - _self_
  - /recipe/transformer_g: null
  - /trainer: auto

optimizer:
  lr: 1.0e-4
  head_lr_scale: 10
trainer:
  max_epochs: 1
