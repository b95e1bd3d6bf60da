# @package _global_
data:
  questions_per_judgment: null
  cail2020: cail2020/train.json
encoder:
  layers: 10
  frozen: 6
model:
  stride: 32
  prediction_length: 224
  prediction_windows: 3
datamodule:
  drop_missed: false
  add_missed: true
trainer:
  limit_val_batches: 0 # a pass over validation costs a fifth of an epoch
