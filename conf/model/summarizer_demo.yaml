defaults:
  - summarizer_paper
  - _self_

top: 3
max_length: 64
width: 64
layers: 2
heads: 4
dropout: 0.0
segment: 32
memory: 32
beam_width: 2
min_length: 0
no_repeat: null
