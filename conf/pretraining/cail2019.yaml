# @package _global_
# Section 3.1 of TransformerG: the 2019 data first. It has no support labels, so the baseline's heads serve.
defaults:
  - /model@pretraining.model: official_paper
  - /datamodule@pretraining.datamodule: transformer_g_paper
  - _self_
  - /profiles/cail2019: ${profile}

pretraining:
  seed: 0 # so that rows and seeds share it
  data:
    target: ${data}
    pseudo_support: false # make support labels by rule
  optimizer: {_target_: torch.optim.AdamW}
  trainer: {limit_val_batches: 0}

profiles:
  demo:
    pretraining:
      data: {_target_: legal_nlp.papers.transformer_g.upstream.pretraining.Cail2019Demo}
      model: {max_length: 128, max_question_length: 32, match_embedding: true}
      datamodule: {one_window: true}
      optimizer: {lr: 3.0e-3}
      trainer: {max_epochs: 1}
  cpu:
    pretraining:
      data:
        _target_: legal_nlp.papers.transformer_g.upstream.pretraining.Cail2019Files
        root: ${paths.data}
        train: [cjrc/dev_ground_truth.json, cjrc/test_ground_truth.json]
      model:
        max_length: 256
        match_embedding: true
        cache_frozen_layers: ${oc.select:model.cache_frozen_layers,false}
      datamodule: {batch_size: 8, one_window: true}
      optimizer: {lr: 1.0e-4, head_lr_scale: 10}
      trainer: {max_epochs: 1}
  paper:
    pretraining:
      data:
        _target_: legal_nlp.papers.transformer_g.upstream.pretraining.Cail2019Files
        root: ${paths.data}
        train: [cjrc/big_train_data.json]
      optimizer: {lr: 3.0e-5}
      trainer: {max_epochs: 10}
