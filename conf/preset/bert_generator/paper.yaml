# @package _global_
optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 18
  accumulate_grad_batches: 1
