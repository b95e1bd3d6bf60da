# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.cjrc.upstream.pretraining.SquadFiles
    root: ${paths.data}
    train: [cmrc2018/cmrc2018_public.zip/train.json, dureader_robust/train.json, dureader_robust/dev.json]
    dureader:
      - dureader/dureader_raw.zip/raw/trainset/search.train.json
      - dureader/dureader_raw.zip/raw/trainset/zhidao.train.json
    validation: cmrc2018/cmrc2018_public.zip/trial.json
  optimizer: {lr: 3.0e-5}
  trainer: {max_epochs: 2}
