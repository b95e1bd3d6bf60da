# @package _global_
# The full official data, and the paper's encoder and hyperparameters.
defaults:
  - override /encoder: roberta_wwm_ext
  - override /trainer: gpu

profile_name: paper
