# @package _global_
# The paper's table of hyperparameters is lost. These are usual values for BERT under LSTMs.
datamodule:
  batch_size: 4
optimizer:
  lr: 3.0e-5
  head_lr_scale: 10
trainer:
  max_epochs: 2
  accumulate_grad_batches: 4
