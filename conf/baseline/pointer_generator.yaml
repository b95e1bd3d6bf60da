# @package _global_
# For experiment=summarizer: Pointer-Generator. With first_stage=bertsum it is BERT+SUMOPN.
defaults:
  - /recipe/pointers: ${profile}
  - override /model: pointer_generator
  - override /recipe/summarizer: null
  - override /first_stage: none
