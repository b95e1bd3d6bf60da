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
  lr: 1.0e-4
  layer_decay: 0.9
  head_lr_scale: 5
trainer:
  max_epochs: 1
  limit_val_batches: 0 # the run's last step scores validation anyway
