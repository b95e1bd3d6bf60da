defaults:
  - bidaf_paper
  - _self_

max_length: 128
stride: 64
match_embedding: true
width: 32
