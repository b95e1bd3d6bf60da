# @package _global_
# Our strongest reader for DuReader. It leaves the paper altogether: docs/papers/bert_att.md says how it does.
# Its data, model, learning rate and epochs are in preset/bert_att_best/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: bert_att_best/${profile}

paper: bert_att
