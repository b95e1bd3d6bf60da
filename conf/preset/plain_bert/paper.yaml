# @package _global_
optimizer:
  lr: 3.0e-5
  head_lr_scale: 1.0
trainer:
  max_epochs: 2
  accumulate_grad_batches: 4
