defaults:
  - official_paper
  - _self_

match_embedding: true
