# @package _global_
defaults:
  - /data: cjrc_best_cpu
  - /encoder: cjrc_best_cpu
  - /model: cjrc_best_cpu
  - /datamodule: cjrc_best_cpu
  - _self_
  - /trainer: auto

optimizer:
  lr: 8.0e-5
  layer_decay: 0.9
  head_lr_scale: 8
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
