# @package _global_
# The cpu recipe at one epoch, for tables of many runs.
defaults:
  - cpu
  - _self_

trainer:
  max_epochs: 1
