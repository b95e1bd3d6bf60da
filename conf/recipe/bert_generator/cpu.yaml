# @package _global_
model:
  max_length: 360
  beam_width: 2
  min_length: 150
  no_repeat: 8
datamodule:
  batch_size: 4
optimizer:
  lr: 2.0e-4
trainer:
  max_epochs: 4
