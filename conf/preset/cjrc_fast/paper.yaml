# @package _global_
defaults:
  - /data: cjrc_best_paper
  - /encoder: pruned
  - /model: cjrc_best_paper
  - /datamodule: cjrc_best_paper
  - _self_
  - /trainer: gpu

encoder:
  kept_layers: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
  intermediate_size: 768
model:
  _target_: legal_nlp.papers.cjrc.best.distillation.FastReader
  int8: true
datamodule:
  _target_: legal_nlp.papers.cjrc.best.distillation.DistillationDataModule
  unlabelled: 0.1
optimizer:
  lr: 1.0e-4
trainer:
  max_epochs: 3
