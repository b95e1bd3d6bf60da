# @package _global_
encoder:
  layers: 3
  frozen: 2
  dropout: 0.0
model:
  cache_frozen_layers: true
  width: 128
optimizer:
  lr: 1.5e-4
  head_lr_scale: 5
trainer:
  max_epochs: 3
  limit_val_batches: 0 # the run's last step scores validation anyway
