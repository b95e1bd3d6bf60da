defaults:
  - transformer_g_cpu
  - _self_

placement: support
