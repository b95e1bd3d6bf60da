defaults:
  - cjrc_best_paper
  - _self_

max_length: 160
stride: 8
windows_per_question: 1
prediction_length: 192
prediction_windows: 4
no_bias: -0.5 # a third of CJRC's yes-or-no questions are a no, and with CAIL2020's nearly half
