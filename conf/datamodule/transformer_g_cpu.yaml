defaults:
  - transformer_g_paper
  - _self_

batch_size: 8
one_window: true
