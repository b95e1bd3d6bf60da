# @package _global_
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 6
