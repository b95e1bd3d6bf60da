# @package _global_
encoder:
  name: hfl/chinese-xlnet-mid
optimizer:
  lr: 1.0e-6
trainer:
  max_epochs: 18
