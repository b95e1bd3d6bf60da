best:
  _target_: legal_nlp.training.callbacks.best.KeepBest
  monitor: null # a logged figure, such as validation/em; null: the task's own
  mode: max
