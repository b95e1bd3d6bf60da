# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: tiny
  - /model: cjrc_best_demo
  - /datamodule: cjrc_best_paper
  - _self_
  - /trainer: auto

model:
  _target_: legal_nlp.papers.cjrc.best.distillation.FastReader
  multi_span: false
  calibrate_on_lists: false
  int8: true
datamodule:
  near_misses: 0.0
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 2
