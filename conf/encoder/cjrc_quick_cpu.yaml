defaults:
  - cjrc_best_cpu
  - _self_

frozen: 6
