defaults:
  - cjrc_best_paper
  - _self_

batch_size: 8
add_missed: true
