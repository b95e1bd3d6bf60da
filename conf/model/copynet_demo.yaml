defaults:
  - copynet_paper
  - _self_

top: 3
max_length: 64
width: 32
dropout: 0.0
beam_width: 2
min_length: 0
no_repeat: null
