# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.summarizer.upstream.copying.CopyingPairs
    characters: 50000
    growing: 50000
    longest: 96
  optimizer: {lr: 3.0e-3}
