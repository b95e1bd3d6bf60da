defaults:
  - cjrc_best_paper
  - _self_

near_misses: 0.0
