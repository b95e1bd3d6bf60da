# @package _global_
# For experiment=bert_att: span questions on general text first. All the weights carry over.
defaults:
  - _self_
  - /profiles/warm_start: ${profile}

pretraining:
  seed: 0 # so that a row's seeds share it
  data:
    target: ${data}
  model: ${model}
  optimizer: ${optimizer}
  schedule: ${schedule}
  datamodule: {_target_: legal_nlp.papers.bert_att.datamodule.DuReaderDataModule, batch_size: 16}
  trainer: {max_epochs: 1, limit_val_batches: 0}

profiles:
  demo:
    pretraining:
      data: {_target_: legal_nlp.papers.bert_att.upstream.warm_start.DemoArticles}
  cpu: &files
    pretraining:
      data:
        _target_: legal_nlp.papers.bert_att.upstream.warm_start.SquadQuestions
        root: ${paths.data}
        train: [cmrc2018/cmrc2018_public.zip/train.json, dureader_robust/dev.json]
        questions: 2000
  paper: *files # The paper has none, and with all of DuReader there is no need of one.
