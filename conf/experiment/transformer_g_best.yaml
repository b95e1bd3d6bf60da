# @package _global_
# Our strongest reader for CAIL2020. It is free to leave the paper: docs/papers/transformer_g.md says how it does.
# Its data, model, learning rate and epochs are in preset/transformer_g_best/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: transformer_g_best/${profile}
  - override /pretraining: cail2019_support

paper: transformer_g
