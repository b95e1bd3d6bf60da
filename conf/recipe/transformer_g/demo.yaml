# @package _global_
tagger:
  name: rjieba
model:
  max_length: 128
  max_question_length: 32
  match_embedding: true
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 3
