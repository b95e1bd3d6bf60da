# @package _global_
# Our strongest summariser. It leaves the paper altogether: docs/papers/summarizer.md says how it does.
defaults:
  - /model: clause_picker
  - /datamodule: clauses
  - /data: sfzy_${profile}
  - _self_

paper: summarizer
optimizer:
  lr: 5.0e-3
  weight_decay: 0.05
trainer:
  max_epochs: 12
  check_val_every_n_epoch: 4
