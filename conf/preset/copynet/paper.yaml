# @package _global_
optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 18
  accumulate_grad_batches: 1
