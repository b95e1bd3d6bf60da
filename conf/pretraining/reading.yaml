# @package _global_
# Section 1.3 of the CJRC reader: span questions on general text first. Only the encoder carries over.
defaults:
  - /model@pretraining.model: span_only_paper
  - /datamodule@pretraining.datamodule: cjrc_paper
  - _self_
  - /profiles/reading: ${profile}

pretraining:
  seed: 0 # so that the reader's seeds share it
  data:
    target: ${data}
  datamodule: {drop_missed: true}
  optimizer: {_target_: torch.optim.AdamW}

profiles:
  demo:
    pretraining:
      data: {_target_: legal_nlp.papers.cjrc.upstream.pretraining.DemoArticles}
      model: {max_length: 128, match_embedding: true}
      optimizer: {lr: 3.0e-3}
      trainer: {max_epochs: 1}
  cpu:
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
  paper:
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
