defaults:
  - bert_generator_paper
  - _self_

top: 3
max_length: 64
beam_width: 2
min_length: 0
no_repeat: null
