# @package _global_
data:
  cail2020: cail2020/train.json
