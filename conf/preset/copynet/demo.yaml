# @package _global_
optimizer:
  lr: 1.0e-2
trainer:
  max_epochs: 6
