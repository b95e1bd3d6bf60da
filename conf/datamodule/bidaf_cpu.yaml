defaults:
  - cjrc_cpu
  - _self_

batch_size: 16
