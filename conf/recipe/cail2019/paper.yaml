data:
  _target_: legal_nlp.papers.transformer_g.pretraining.Cail2019Files
  root: ${paths.data}
  train: [cjrc/big_train_data.json]
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 10
