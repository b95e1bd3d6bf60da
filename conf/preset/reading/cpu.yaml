# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.cjrc.upstream.pretraining.SquadFiles
    root: ${paths.data}
    train: [cmrc2018/cmrc2018_public.zip/train.json, dureader_robust/dev.json]
    validation: cmrc2018/cmrc2018_public.zip/trial.json
  model: {max_length: 192, stride: 64, windows_per_question: 1, match_embedding: true}
  datamodule: {batch_size: 8, add_missed: true}
  optimizer: {lr: 2.0e-4, head_lr_scale: 5}
  trainer: {max_epochs: 1}
