# @package _global_
# For experiment=summarizer: the extractor's labels, made from the reference.
defaults:
  - override /model: oracle
  - override /first_stage: none
