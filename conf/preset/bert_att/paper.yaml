# @package _global_
# The paper's table of hyperparameters is lost. These are usual values for BERT under LSTMs.
defaults:
  - /data: bert_att_paper
  - /encoder: bert_base_chinese_lowercase
  - /model: bert_att_paper
  - /datamodule: bert_att_paper
  - _self_
  - /trainer: gpu

optimizer:
  lr: 3.0e-5
  head_lr_scale: 10
trainer:
  max_epochs: 2
  accumulate_grad_batches: 4
