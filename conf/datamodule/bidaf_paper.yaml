defaults:
  - cjrc_paper
  - _self_

batch_size: 32
