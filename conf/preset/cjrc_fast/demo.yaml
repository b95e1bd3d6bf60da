# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: pruned
  - /model: cjrc_best_demo
  - /datamodule: cjrc_best_paper
  - _self_
  - /trainer: auto

encoder:
  kept_layers: [0, 1]
  intermediate_size: 48
model:
  _target_: legal_nlp.papers.cjrc.best.distillation.FastReader
  int8: true
datamodule:
  _target_: legal_nlp.papers.cjrc.best.distillation.DistillationDataModule
  unlabelled: 0.1
optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 1
