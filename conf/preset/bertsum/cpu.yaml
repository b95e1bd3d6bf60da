# @package _global_
defaults:
  - /encoder@first_stage.fit.encoder: bert_base_chinese_4

first_stage:
  fit:
    # A frozen BERT has not learnt to fill any [CLS] but the first, so a sentence's vector is its mean.
    model: {pooling: mean, freeze_encoder: true, width: 64, dropout: 0.3}
    optimizer: {lr: 2.0e-3}
    trainer: {max_epochs: 10}
