# @package _global_
# Real public data, at a size that two cores can train.
defaults:
  - override /encoder: bert_base_chinese_4

profile_name: cpu
