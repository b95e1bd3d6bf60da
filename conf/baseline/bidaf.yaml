# @package _global_
# For experiment=cjrc: BiDAF.
defaults:
  - /profiles/bidaf: ${profile}
  - override /model: bidaf_${profile}
  - override /datamodule: bidaf_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.cjrc.module.Bidaf
      max_length: 512
      stride: 128
      max_question_length: 32
      windows_per_question: null
      match_embedding: false
      width: 100 # of one LSTM direction
      dropout: 0.2
      n_best: 20
      max_answer_length: 55
    optimizer: {lr: 2.0e-3, head_lr_scale: 1.0}
  demo:
    model: {max_length: 128, stride: 64, match_embedding: true, width: 32}
    datamodule: {defaults: [cjrc_demo]}
    optimizer: {lr: 1.0e-2}
    trainer: {max_epochs: 2}
  cpu:
    model: {max_length: 192, stride: 64, windows_per_question: 1, match_embedding: true}
    datamodule: {defaults: [cjrc_cpu], batch_size: 16}
    trainer: {max_epochs: 6}
  paper:
    datamodule: {defaults: [cjrc_paper], batch_size: 32}
    trainer: {max_epochs: 12}
