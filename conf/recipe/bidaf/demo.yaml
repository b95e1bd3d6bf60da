# @package _global_
model:
  width: 32
datamodule:
  batch_size: 16
optimizer:
  lr: 1.0e-2
  head_lr_scale: 1.0
trainer:
  max_epochs: 2
