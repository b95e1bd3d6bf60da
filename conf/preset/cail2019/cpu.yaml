# @package _global_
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
