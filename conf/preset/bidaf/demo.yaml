# @package _global_
optimizer:
  lr: 1.0e-2
  head_lr_scale: 1.0
trainer:
  max_epochs: 2
