# @package _global_
# For experiment=summarizer: TextRank.
defaults:
  - override /model: textrank
  - override /recipe/summarizer: null
  - override /first_stage: none
