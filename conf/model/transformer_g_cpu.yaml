defaults:
  - transformer_g_paper
  - _self_

match_embedding: true
width: 256
