# @package _global_
# Section 3.1 of TransformerG: the 2019 data first. It has no support labels, so the baseline's heads serve.
defaults:
  - /model@pretraining.model: official_paper
  - /datamodule@pretraining.datamodule: transformer_g_paper
  - _self_
  - /preset/cail2019: ${profile}

pretraining:
  seed: 0 # so that rows and seeds share it
  data:
    target: ${data}
    pseudo_support: false # make support labels by rule
  optimizer: {_target_: torch.optim.AdamW}
  trainer: {limit_val_batches: 0}
