# @package _global_
defaults:
  - /data: cjrc_quick_cpu
  - /encoder: cjrc_quick_cpu
  - /model: cjrc_quick_cpu
  - /datamodule: cjrc_quick_cpu
  - _self_
  - /trainer: auto

optimizer:
  lr: 1.4e-4
  layer_decay: 0.9
  head_lr_scale: 5
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
