defaults:
  - cjrc_fast_cpu
  - _self_

kept_layers: [0, 1]
intermediate_size: 48
