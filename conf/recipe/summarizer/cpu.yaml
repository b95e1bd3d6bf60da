# @package _global_
model:
  max_length: 360
  beam_width: 2
  min_length: 150
  no_repeat: 8
  freeze_encoder: true
  width: 256
  layers: 2
  heads: 4
datamodule:
  batch_size: 4
optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 10
