# @package _global_
defaults:
  - /data: cjrc_cpu
  - /encoder: cjrc_best_cpu
  - /model: cjrc_best_cpu
  - /datamodule: cjrc_best_cpu
  - _self_
  - /trainer: auto

data:
  questions_per_judgment: null
  more: [cjrc/train_slice.json]
  laiw: cjrc/laiw_legal_cu.jsonl
encoder:
  frozen: 6
model:
  _target_: legal_nlp.papers.cjrc.best.distillation.FastReader
  max_length: 128
  prediction_length: 160
  no_bias: 0.0
  multi_span: false
  calibrate_on_lists: false
  int8: true
datamodule:
  near_misses: 0.0
optimizer:
  lr: 1.4e-4
  layer_decay: 0.9
  head_lr_scale: 5
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
