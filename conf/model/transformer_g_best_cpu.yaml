defaults:
  - transformer_g_best_paper
  - _self_

cache_frozen_layers: true
width: 256
stride: 8
