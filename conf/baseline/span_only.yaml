# @package _global_
# For experiment=cjrc: the encoder under start and end pointers alone.
defaults:
  - override /model: span_only_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.cjrc.module.SpanReader
      max_length: 512
      stride: 128
      max_question_length: 32
      windows_per_question: null
      match_embedding: false
  demo:
    model: {max_length: 128, stride: 64, match_embedding: true}
  cpu:
    model: {max_length: 192, stride: 64, windows_per_question: 1, match_embedding: true}
