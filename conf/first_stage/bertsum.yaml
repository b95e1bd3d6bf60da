# For experiment=summarizer: an extractor for each fold, whose extracts the model reads.
defaults:
  - /model@fit.model: bertsum
  - /datamodule@fit.datamodule: extractor
  - _self_
  - /recipe/bertsum@fit: ${profile}

folds: 7 # 1: a single extractor, which has seen the judgments that it extracts for training
fit:
  seed: 0 # so that rows and seeds share it
  optimizer:
    _target_: legal_nlp.nn.optimization.Optimization
  trainer:
    limit_val_batches: 0
