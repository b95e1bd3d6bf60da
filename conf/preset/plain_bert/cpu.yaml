# @package _global_
optimizer:
  lr: 1.0e-4
  head_lr_scale: 10
trainer:
  max_epochs: 2
