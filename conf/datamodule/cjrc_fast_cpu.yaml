defaults:
  - cjrc_best_cpu
  - _self_

_target_: legal_nlp.papers.cjrc.best.distillation.DistillationDataModule
fraction: 0.6 # of the training judgments
unlabelled: 0.45 # further windows that only the teacher labels, as a share of the others
