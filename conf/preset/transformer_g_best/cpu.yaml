# @package _global_
defaults:
  - /data: transformer_g_cpu
  - /encoder: transformer_g_best_cpu
  - /tagger: rjieba
  - /model: transformer_g_best_cpu
  - /datamodule: transformer_g_best_cpu
  - _self_
  - /trainer: auto

optimizer:
  lr: 1.5e-4
  head_lr_scale: 5
trainer:
  max_epochs: 3
  limit_val_batches: 0 # the run's last step scores validation anyway
