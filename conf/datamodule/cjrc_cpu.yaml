defaults:
  - cjrc_paper
  - _self_

batch_size: 8
drop_missed: true
