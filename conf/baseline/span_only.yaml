# @package _global_
# The encoder under start and end pointers alone.
defaults:
  - override /model: span_reader
