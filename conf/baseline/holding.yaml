# @package _global_
# For experiment=summarizer: the 300 characters from where the court's reasoning starts.
defaults:
  - override /model: opening
  - override /recipe/summarizer: null
  - override /first_stage: none

model:
  marker: 本院认为
