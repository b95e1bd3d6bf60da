# @package _global_
# For experiment=summarizer: CopyNet.
defaults:
  - /recipe/pointers: ${profile}
  - override /model: copynet
  - override /recipe/summarizer: null
  - override /first_stage: none
