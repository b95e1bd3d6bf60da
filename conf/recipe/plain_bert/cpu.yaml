# @package _global_
model:
  passage_length: 400
  paragraphs: null
datamodule:
  batch_size: 4
optimizer:
  lr: 1.0e-4
  head_lr_scale: 10
trainer:
  max_epochs: 2
