# @package _global_
# Our strongest CJRC reader. It is free to leave the paper: docs/papers/cjrc.md says how it does.
defaults:
  - /model: cjrc_reader
  - /datamodule: cjrc
  - /data: cjrc_${profile}
  - /recipe/cjrc: ${profile}
  - /recipe/cjrc_best: ${profile}
  - _self_

paper: cjrc
calibrate: true
model:
  match_embedding: true
  by_expected_f1: true
