# The paper gives one set of values for both stages.
defaults:
  - /encoder@encoder: bert_base_chinese
  - _self_

optimizer:
  lr: 1.0e-6
trainer:
  max_epochs: 18
