# @package _global_
# For an experiment that brings its own data and model, and chooses no preset.
defaults:
  - /encoder: tiny
  - /trainer: auto
