# @package _global_
# For experiment=summarizer: XNTL first learns to copy unlabelled text. All the weights carry over.
defaults:
  - /model@pretraining.model: summarizer_paper
  - _self_
  - /preset/copying: ${profile}

pretraining:
  seed: 0 # so that rows and seeds share it
  data:
    target: ${data}
    dropped: 0.2 # the share of the clauses that only the source has
    restored: 0.05 # and that only the target has
  model:
    freeze_encoder: ${model.freeze_encoder}
    width: ${model.width}
    layers: ${model.layers}
    heads: ${model.heads}
    segment: ${model.segment}
    memory: ${model.memory}
    ycn: ${model.ycn}
    softmax: ${model.softmax}
    dropout: 0.0
    cache_states: false # no source is read twice
  datamodule: {_target_: legal_nlp.papers.summarizer.upstream.copying.CopyingDataModule, batch_tokens: 1024}
  optimizer: {_target_: torch.optim.AdamW, warmup: 0.02}
  trainer: {max_epochs: 1, limit_val_batches: 0}
