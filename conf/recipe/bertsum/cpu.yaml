defaults:
  - /encoder@encoder: bert_base_chinese_4
  - _self_

model:
  pooling: mean # a frozen BERT has not learnt to fill any [CLS] but the first
  freeze_encoder: true
  width: 64
  dropout: 0.3
optimizer:
  lr: 2.0e-3
trainer:
  max_epochs: 10
