defaults:
  - cjrc_best_cpu
  - _self_

_target_: legal_nlp.papers.cjrc.best.distillation.FastReader
# Decoding: changing these retrains nothing.
int8: true # on a CPU that has VNNI
prediction_length: 160
prediction_windows: 3
enough_share: 0.65
