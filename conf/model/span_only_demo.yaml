defaults:
  - span_only_paper
  - _self_

max_length: 128
stride: 64
match_embedding: true
