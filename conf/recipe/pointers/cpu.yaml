# @package _global_
model:
  max_length: 360
  beam_width: 2
  min_length: 150
  no_repeat: 8
  width: 64
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 10
