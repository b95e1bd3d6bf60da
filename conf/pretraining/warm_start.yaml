# For experiment=bert_att: span questions on general text first. All the weights carry over.
defaults:
  - _self_
  - /recipe/warm_start@_here_: ${profile}

seed: 0 # so that a row's seeds share it
data:
  target: ${data}
model: ${model}
optimizer: ${optimizer}
datamodule:
  _target_: legal_nlp.papers.bert_att.datamodule.DuReaderDataModule
  batch_size: 16
trainer:
  max_epochs: 1
  limit_val_batches: 0
