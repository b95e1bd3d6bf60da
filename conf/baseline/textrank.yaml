# @package _global_
# For experiment=summarizer: TextRank.
defaults:
  - override /model: textrank
  - override /first_stage: none
