# @package _global_
# BERTSUM-XNTL: extract sentences of a judgment, and then write its summary from them.
# Its data, model, learning rate and epochs are in preset/summarizer/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: summarizer/${profile}
  - override /first_stage: bertsum

paper: summarizer
