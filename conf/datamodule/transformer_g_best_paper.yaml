defaults:
  - transformer_g_paper
  - _self_

placement: support
