# @package _global_
data:
  questions_per_judgment: null
  cail2020: cail2020/train.json
encoder:
  layers: 10
  frozen: 6
model:
  stride: 32
datamodule:
  drop_missed: false
  add_missed: true
