# @package _global_
model:
  max_length: 128
  stride: 64
  match_embedding: true
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 2
