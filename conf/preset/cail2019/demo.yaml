# @package _global_
pretraining:
  data: {_target_: legal_nlp.papers.transformer_g.upstream.pretraining.Cail2019Demo}
  model: {max_length: 128, max_question_length: 32, match_embedding: true}
  datamodule: {one_window: true}
  optimizer: {lr: 3.0e-3}
  trainer: {max_epochs: 1}
