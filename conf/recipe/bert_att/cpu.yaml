# @package _global_
model:
  passage_length: 400
  paragraphs: null
  freeze_encoder: true
  width: 64
  dropout: 0.2
datamodule:
  batch_size: 4
optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 2 # more gained nothing on validation
