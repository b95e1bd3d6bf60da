# @package _global_
defaults:
  - /data: summarizer_cpu
  - /encoder: bert_base_chinese_4 # for a baseline. This model has no encoder
  - /model: summarizer_best
  - /datamodule: summarizer_best
  - _self_
  - /trainer: auto

optimizer:
  lr: 5.0e-3
  weight_decay: 0.05
trainer:
  max_epochs: 12
  check_val_every_n_epoch: 4
