# @package _global_
# For experiment=bert_att: span questions on general text first. All the weights carry over.
defaults:
  - _self_
  - /preset/warm_start: ${profile}

pretraining:
  seed: 0 # so that a row's seeds share it
  data:
    target: ${data}
  model: ${model}
  optimizer: ${optimizer}
  schedule: ${schedule}
  datamodule: {_target_: legal_nlp.papers.bert_att.datamodule.DuReaderDataModule, batch_size: 16}
  trainer: {max_epochs: 1, limit_val_batches: 0}
