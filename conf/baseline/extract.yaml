# @package _global_
# For experiment=summarizer: the first stage alone.
defaults:
  - override /model: extract
