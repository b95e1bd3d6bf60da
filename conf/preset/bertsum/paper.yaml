# @package _global_
# The paper gives one set of values for both stages.
defaults:
  - /encoder@first_stage.fit.encoder: bert_base_chinese_lowercase

first_stage:
  fit:
    optimizer: {lr: 1.0e-6, head_lr_scale: 100} # the paper's one learning rate would leave a new LSTM untrained
    trainer: {max_epochs: 18, accumulate_grad_batches: 1}
