# @package _global_
# Our strongest reader for DuReader. It leaves the paper altogether: docs/papers/bert_att.md says how it does.
defaults:
  - /data: bert_att_${profile}
  - /model: bert_att_best_${profile}
  - /datamodule: bert_att_best_${profile}
  - /profiles/bert_att_best: ${profile}
  - _self_

paper: bert_att

profiles:
  all:
    model:
      _target_: legal_nlp.papers.bert_att.module.RunPicker
      longest: 400 # characters in a run
      temperature: 0.05 # of the softmax that makes the runs' ROUGE-L into targets
      penalty: 0.003 # on the weights' squares
      # Decoding: changing these retrains nothing.
      consensus: 25 # of this many most probable runs, give the one that agrees most with the rest
      tidy: true # in a submission, make punctuation full-width and end with a full stop
    datamodule:
      _target_: legal_nlp.papers.bert_att.datamodule.RunDataModule
      batch_size: 16
      most_questions: 5000
    optimizer: {lr: 0.1, weight_decay: 0.0}
    trainer: {max_epochs: 30, check_val_every_n_epoch: 10}
