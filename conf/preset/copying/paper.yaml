# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.summarizer.upstream.copying.CopyingPairs
    characters: 10000000
    growing: 2500000
  optimizer: {lr: 1.0e-6, head_lr_scale: 100}
