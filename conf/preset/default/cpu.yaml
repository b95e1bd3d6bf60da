# @package _global_
# For an experiment that brings its own data and model, and chooses no preset.
defaults:
  - /encoder: bert_base_chinese_4
  - /trainer: auto
