# @package _global_
# The CJRC reader (doi:10.13245/j.hust.220222).
# Its data, model, learning rate and epochs are in preset/cjrc/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: cjrc/${profile}

paper: cjrc
