defaults:
  - copynet_paper
  - _self_

max_length: 360
width: 64
beam_width: 2
