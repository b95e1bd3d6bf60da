# @package _global_
# For experiment=summarizer: an extractor for each fold, whose extracts the model reads.
defaults:
  - _self_
  - /preset/bertsum: ${profile}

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
