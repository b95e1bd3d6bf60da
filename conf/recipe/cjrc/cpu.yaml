# @package _global_
model:
  max_length: 192
  stride: 64
  windows_per_question: 1
  match_embedding: true
datamodule:
  drop_missed: true
optimizer:
  lr: 1.0e-4
  head_lr_scale: 10
trainer:
  max_epochs: 2
