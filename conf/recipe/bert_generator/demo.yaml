# @package _global_
model:
  top: 3
  max_length: 64
  beam_width: 2
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 6
