# @package _global_
# For experiment=summarizer: CopyNet.
defaults:
  - /preset/copynet: ${profile}
  - override /encoder: bert_generator_${profile}
  - override /model: copynet_${profile}
  - override /datamodule: copynet_${profile}
  - override /first_stage: none
