# @package _global_
defaults:
  - /data: bert_att_demo
  - /encoder: tiny # for a baseline. This model has no encoder
  - /model: bert_att_best
  - /datamodule: bert_att_best_demo
  - _self_
  - /trainer: auto

optimizer:
  lr: 0.1
  weight_decay: 0.0
trainer:
  max_epochs: 30
  check_val_every_n_epoch: 10
