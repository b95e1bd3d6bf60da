# @package _global_
pretraining:
  data: {_target_: legal_nlp.papers.cjrc.upstream.pretraining.DemoArticles}
  model: {max_length: 128, match_embedding: true}
  optimizer: {lr: 3.0e-3}
  trainer: {max_epochs: 1}
