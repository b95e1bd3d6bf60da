# @package _global_
# Our strongest CJRC reader. It is free to leave the paper: docs/papers/cjrc.md says how it does.
# Its data, model, learning rate and epochs are in preset/cjrc_best/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: cjrc_best/${profile}

paper: cjrc
calibrate: true
