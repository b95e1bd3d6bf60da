data:
  _target_: legal_nlp.papers.cjrc.pretraining.DemoArticles
model:
  max_length: 128
  match_embedding: true
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 1
