# @package _global_
defaults:
  - /data: summarizer_cpu
  - /encoder: bert_base_chinese_4
  - /model: summarizer_cpu
  - /datamodule: summarizer_paper
  - _self_
  - /trainer: auto

optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 10
