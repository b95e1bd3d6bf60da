# @package _global_
defaults:
  - /data: cjrc_paper
  - /encoder: roberta_wwm_ext
  - /model: cjrc_quick_paper
  - /datamodule: cjrc_quick_paper
  - _self_
  - /trainer: gpu

optimizer:
  lr: 5.0e-5
trainer:
  max_epochs: 1
