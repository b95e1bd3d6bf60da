# @package _global_
defaults:
  - /encoder@first_stage.fit.encoder: tiny

first_stage:
  fit:
    model: {pooling: mean, freeze_encoder: true, width: 16}
    datamodule: {batch_size: 32}
    optimizer: {lr: 2.0e-2}
    trainer: {max_epochs: 4}
