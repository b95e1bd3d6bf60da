# @package _global_
model:
  top: 3
  max_length: 64
  beam_width: 2
  width: 64
  layers: 2
  heads: 4
  dropout: 0.0
  segment: 32
  memory: 32
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 6
