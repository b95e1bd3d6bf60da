# Section 3.1 of TransformerG: the 2019 data first. It has no support labels, so the baseline's heads serve.
defaults:
  - /model@model: official_baseline
  - /datamodule@datamodule: cail2020
  - _self_
  - /recipe/cail2019@_here_: ${profile}

seed: 0 # so that rows and seeds share it
data:
  target: ${data}
  pseudo_support: false # make support labels by rule
optimizer:
  _target_: legal_nlp.nn.optimization.Optimization
trainer:
  limit_val_batches: 0
