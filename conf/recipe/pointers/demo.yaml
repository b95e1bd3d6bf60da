# @package _global_
model:
  top: 3
  max_length: 64
  beam_width: 2
  width: 32
  dropout: 0.0
datamodule:
  batch_size: 16
optimizer:
  lr: 1.0e-2
trainer:
  max_epochs: 6
