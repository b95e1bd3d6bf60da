# @package _global_
# For experiment=cjrc: the encoder under start and end pointers alone.
defaults:
  - override /model: span_only_${profile}
