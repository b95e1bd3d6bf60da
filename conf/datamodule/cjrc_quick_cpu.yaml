defaults:
  - cjrc_best_cpu
  - _self_

near_misses: 0.0
