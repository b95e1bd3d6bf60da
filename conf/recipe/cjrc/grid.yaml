# @package _global_
# The cpu recipe at one epoch, for tables of many runs. So short a run gains from a higher rate and from no dropout.
defaults:
  - cpu
  - _self_

encoder:
  dropout: 0.0
optimizer:
  lr: 2.0e-4
  head_lr_scale: 5
trainer:
  max_epochs: 1
