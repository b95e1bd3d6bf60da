# @package _global_
# For experiment=transformer_g: CAIL2020's own baseline.
defaults:
  - override /model: official_${profile}

model:
  width: null # its heads read the encoder's states directly, under recipe/transformer_g too
