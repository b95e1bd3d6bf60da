# @package _global_
defaults:
  - /data: cjrc_demo
  - /encoder: tiny
  - /model: cjrc_demo
  - /datamodule: cjrc_paper
  - _self_
  - /recipe/cjrc: null
  - /trainer: auto

optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 2
fgm:
  epsilon: 0.15 # about the length of the tiny encoder's word vectors. At 1 it drowns them, and the fit is slow to converge
