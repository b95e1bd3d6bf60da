# @package _global_
# The full official data, and the paper's encoder and hyperparameters.
defaults:
  - override /trainer: gpu

profile_name: paper
share_preparation: true
profiles: null # the other files' sections, which have been read by now
