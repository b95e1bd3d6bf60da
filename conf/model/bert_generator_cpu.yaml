defaults:
  - bert_generator_paper
  - _self_

max_length: 360
beam_width: 2
