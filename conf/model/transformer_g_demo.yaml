defaults:
  - transformer_g_paper
  - _self_

max_length: 128
max_question_length: 32
match_embedding: true
