# @package _global_
# The useful reader that trains soonest: cjrc_best on CJRC's questions alone, with fewer trained layers and shorter windows.
# Its data, model, learning rate and epochs are in preset/cjrc_quick/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: cjrc_quick/${profile}

paper: cjrc
calibrate: true
