# @package _global_
# For experiment=summarizer: an extractor for each fold, whose extracts the model reads.
defaults:
  - _self_
  - /profiles/bertsum@first_stage: ${profile}

first_stage:
  folds: 7 # 1: a single extractor, which has seen the judgments that it extracts for training
  fit:
    seed: 0 # so that rows and seeds share it
    model:
      _target_: legal_nlp.papers.summarizer.module.Bertsum
      unit: sentence # or clause
      cut: 2500 # characters that are read of a judgment; null: all
      pooling: cls # or mean
      freeze_encoder: false # train only what stands above it, on cached sentence vectors
      width: 768
      dropout: 0.1
    datamodule: {_target_: legal_nlp.papers.summarizer.datamodule.ExtractorDataModule, batch_size: 8}
    optimizer: {_target_: torch.optim.AdamW}
    trainer: {limit_val_batches: 0}

profiles:
  demo:
    defaults: [/encoder@fit.encoder: tiny]
    fit:
      model: {pooling: mean, freeze_encoder: true, width: 16}
      datamodule: {batch_size: 32}
      optimizer: {lr: 2.0e-2}
      trainer: {max_epochs: 4}
  cpu:
    defaults: [/encoder@fit.encoder: bert_base_chinese_4]
    fit:
      # A frozen BERT has not learnt to fill any [CLS] but the first, so a sentence's vector is its mean.
      model: {pooling: mean, freeze_encoder: true, width: 64, dropout: 0.3}
      optimizer: {lr: 2.0e-3}
      trainer: {max_epochs: 10}
  paper: # The paper gives one set of values for both stages.
    defaults: [/encoder@fit.encoder: bert_base_chinese]
    fit:
      encoder: {lowercase: true}
      optimizer: {lr: 1.0e-6, head_lr_scale: 100} # the paper's one rate would leave a new LSTM untrained
      trainer: {max_epochs: 18, accumulate_grad_batches: 1}
