# @package _global_
defaults:
  - /data: cjrc_paper
  - /encoder: roberta_wwm_ext
  - /model: cjrc_best_paper
  - /datamodule: cjrc_best_paper
  - _self_
  - /trainer: gpu

model:
  _target_: legal_nlp.papers.cjrc.best.distillation.FastReader
  multi_span: false
  calibrate_on_lists: false
  int8: true
datamodule:
  near_misses: 0.0
optimizer:
  lr: 5.0e-5
trainer:
  max_epochs: 1
