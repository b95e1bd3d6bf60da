# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.transformer_g.upstream.pretraining.Cail2019Files
    root: ${paths.data}
    train: [cjrc/big_train_data.json]
  optimizer: {lr: 3.0e-5}
  trainer: {max_epochs: 10}
