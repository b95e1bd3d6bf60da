# @package _global_
defaults:
  - /data: cjrc_best_cpu
  - /encoder: pruned
  - /model: cjrc_best_cpu
  - /datamodule: cjrc_best_cpu
  - _self_
  - /trainer: auto

encoder:
  kept_layers: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  intermediate_size: 768
model:
  _target_: legal_nlp.papers.cjrc.best.distillation.FastReader
  int8: true
datamodule:
  _target_: legal_nlp.papers.cjrc.best.distillation.DistillationDataModule
  unlabelled: 0.1
optimizer:
  lr: 1.5e-4
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
