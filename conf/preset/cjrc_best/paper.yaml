# @package _global_
defaults:
  - /data: cjrc_best_paper
  - /encoder: roberta_wwm_ext
  - /model: cjrc_best_paper
  - /datamodule: cjrc_best_paper
  - _self_
  - /trainer: gpu

optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 3
