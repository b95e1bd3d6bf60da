# @package _global_
datamodule:
  batch_size: 4
optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 2
  accumulate_grad_batches: 4
