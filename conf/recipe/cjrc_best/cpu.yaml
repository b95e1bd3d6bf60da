# @package _global_
data:
  questions_per_judgment: null
  cail2020: cail2020/train.json
encoder:
  layers: 6
  frozen: 2
  dropout: 0.0
model:
  stride: 32
  prediction_windows: 2
  no_bias: 0.3 # the least at which "no" scores over 35 on validation with room to spare
datamodule:
  drop_missed: false
  add_missed: true
optimizer:
  lr: 1.5e-4
  head_lr_scale: 5
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
