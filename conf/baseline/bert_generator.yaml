# @package _global_
# For experiment=summarizer: BERT as a generator.
defaults:
  - /recipe/bert_generator: ${profile}
  - override /model: bert_generator
  - override /recipe/summarizer: null
  - override /first_stage: none
