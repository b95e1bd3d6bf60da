# @package _global_
model:
  paragraphs: null
  width: 16
datamodule:
  batch_size: 16
optimizer:
  lr: 2.0e-3
  head_lr_scale: 7
trainer:
  max_epochs: 4
