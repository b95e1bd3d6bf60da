# @package _global_
# Our strongest summariser. It leaves the paper altogether: docs/papers/summarizer.md says how it does.
# Its data, model, learning rate and epochs are in preset/summarizer_best/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: summarizer_best/${profile}

paper: summarizer
