# @package _global_
# For experiment=summarizer: BERT as a generator.
defaults:
  - /preset/bert_generator: ${profile}
  - override /encoder: bert_generator_${profile}
  - override /model: bert_generator_${profile}
  - override /datamodule: bert_generator_${profile}
  - override /first_stage: none
