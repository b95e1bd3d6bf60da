# @package _global_
# For tables of many runs: narrow layers on the cached states of a frozen encoder.
defaults:
  - cpu
  - _self_

model:
  freeze_encoder: true
  width: 128
trainer:
  max_epochs: 2
