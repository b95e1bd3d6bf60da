# @package _global_
# Our strongest reader for DuReader. It leaves the paper altogether: docs/papers/bert_att.md says how it does.
defaults:
  - /model: run_picker
  - /datamodule: dureader_runs
  - /data: dureader_${profile}
  - _self_

paper: bert_att
optimizer:
  lr: 0.1
  weight_decay: 0.0
trainer:
  max_epochs: 30
  check_val_every_n_epoch: 10
