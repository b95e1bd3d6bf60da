defaults:
  - cjrc_best_cpu
  - _self_

_target_: legal_nlp.papers.cjrc.best.distillation.FastReader
max_length: 128
prediction_length: 160
no_bias: 0.0
multi_span: false
calibrate_on_lists: false
int8: true # on a CPU that has VNNI
