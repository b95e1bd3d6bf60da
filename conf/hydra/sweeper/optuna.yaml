# A search. Give it ranges, such as 'optimizer.lr=tag(log,interval(1e-5,1e-3))', or lists of choices.
_target_: hydra_plugins.legal_nlp_waves.SearchSweeper
n_trials: 20
n_jobs: 1 # trials that are asked for together, and that a parallel launcher runs side by side
metric: null # a validation figure, such as validation/em; null: the task's own
direction: maximize
sampler: # any of Optuna's. Its seed is what lets an interrupted search go on
  _target_: optuna.samplers.TPESampler
  seed: 0
  n_startup_trials: 5 # drawn at random
  constant_liar: true # so that trials asked for together differ
params: null # ranges and choices by key, in place of the command line
