# @package _global_
tagger:
  name: rjieba
model:
  match_embedding: true
  width: 256
datamodule:
  one_window: true
optimizer:
  lr: 1.0e-4
  head_lr_scale: 10
trainer:
  max_epochs: 1
