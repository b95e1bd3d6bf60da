# @package _global_
defaults:
  - /data: summarizer_paper
  - /encoder: xlnet_mid
  - /model: summarizer_paper
  - /datamodule: summarizer_paper
  - _self_
  - /trainer: gpu

optimizer:
  lr: 1.0e-6
  head_lr_scale: 100 # the paper's one learning rate would leave a new decoder untrained
trainer:
  max_epochs: 18
  accumulate_grad_batches: 2
