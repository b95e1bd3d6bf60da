defaults:
  - cjrc_best_demo
  - _self_

_target_: legal_nlp.papers.cjrc.best.distillation.FastReader
multi_span: false
calibrate_on_lists: false
int8: true # on a CPU that has VNNI
