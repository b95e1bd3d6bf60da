# @package _global_
# CAIL2020's own baseline, for experiment=transformer_g.
defaults:
  - override /model: official_baseline

model:
  width: null
