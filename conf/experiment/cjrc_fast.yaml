# @package _global_
# cjrc_best, pruned and distilled into a reader that answers faster. docs/speed.md compares them.
# Its data, model, learning rate and epochs are in preset/cjrc_fast/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: cjrc_fast/${profile}
  - override /teacher: cjrc_best

paper: cjrc
calibrate: true
