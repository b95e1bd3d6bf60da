# @package _global_
model:
  paragraphs: null
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 4
