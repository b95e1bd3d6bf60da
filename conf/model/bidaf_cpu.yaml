defaults:
  - bidaf_paper
  - _self_

max_length: 192
stride: 64
windows_per_question: 1
match_embedding: true
