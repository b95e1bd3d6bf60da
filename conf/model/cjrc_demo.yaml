defaults:
  - cjrc_paper
  - _self_

max_length: 128
stride: 64
match_embedding: true
