# @package _global_
# For experiment=summarizer: the first 300 characters.
defaults:
  - override /model: opening
  - override /first_stage: none
