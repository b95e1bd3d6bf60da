# @package _global_
optimizer:
  lr: 2.0e-3
  head_lr_scale: 1.0
trainer:
  max_epochs: 12
