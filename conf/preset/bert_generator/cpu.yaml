# @package _global_
optimizer:
  lr: 2.0e-4
trainer:
  max_epochs: 4
