defaults:
  - summarizer_paper
  - _self_

max_length: 360
freeze_encoder: true
width: 256
layers: 2
heads: 4
beam_width: 2
min_length: 150
