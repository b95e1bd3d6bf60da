defaults:
  - cjrc_best_paper
  - _self_

max_length: 128
stride: 64
