# @package _global_
# For experiment=summarizer: the 300 characters from where the court's reasoning starts.
defaults:
  - override /model: holding
  - override /first_stage: none
