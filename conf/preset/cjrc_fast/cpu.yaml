# @package _global_
defaults:
  - /data: cjrc_best_cpu
  - /encoder: cjrc_fast_cpu
  - /model: cjrc_fast_cpu
  - /datamodule: cjrc_fast_cpu
  - _self_
  - /trainer: auto

optimizer:
  lr: 1.2e-4
  warmup: 0.05
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
