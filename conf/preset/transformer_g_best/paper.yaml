# @package _global_
defaults:
  - /data: transformer_g_cpu
  - /encoder: roberta_wwm_ext
  - /tagger: hanlp
  - /model: transformer_g_best_paper
  - /datamodule: transformer_g_best_paper
  - _self_
  - /trainer: gpu

optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 5
