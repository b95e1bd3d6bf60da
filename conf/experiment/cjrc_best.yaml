# @package _global_
# Our strongest CJRC reader. It is free to leave the paper: docs/papers/cjrc.md says how it does.
defaults:
  - /data: cjrc_best_${profile}
  - /model: cjrc_best_${profile}
  - /datamodule: cjrc_best_${profile}
  - /profiles/cjrc_best: ${profile}
  - _self_
  - override /encoder: cjrc_best_${profile}

paper: cjrc
calibrate: true

profiles:
  all:
    model:
      _target_: legal_nlp.papers.cjrc.module.CjrcReader
      max_length: 512 # tokens in a window, the question's included
      stride: 128 # between the starts of two windows
      max_question_length: 32
      windows_per_question: null # null: all; n: those that overlap most with the question
      match_embedding: true # mark the tokens that the question and the window share
      locator: true # choose those windows by a model of where answers stand
      cues: true # tell the type head of negations and of the question's overlap with the text
      # Decoding: changing these retrains nothing.
      n_best: 20
      max_answer_length: 55
      prediction_length: null # null: max_length
      prediction_windows: null # null: windows_per_question
      enough_share: 0.75 # read no further window once the locator gives those so far this chance of the answer
      by_expected_f1: true # choose the answer with the highest expected F1, and not the most probable
      no_bias: 0.0 # added to the log-probability of "no"
      refusal_bias: 0.0
    datamodule:
      _target_: legal_nlp.papers.cjrc.datamodule.CjrcDataModule
      batch_size: 16
      drop_missed: false # leave out the windows that miss their answer, or else teach them as unanswerable
      add_missed: false # when all of a question's windows miss its answer, add one that holds it
      answers_anywhere: true # a window has the answer wherever it has its words
      unfit: 0.1 # the share of the questions that are also asked of other cases, to be refused
      fraction: 1.0 # of the training judgments. The locator and the cues are first fitted on all

  demo:
    data: {defaults: [cjrc_demo]}
    encoder: {defaults: [tiny]}
    model: {max_length: 128, stride: 64}
    optimizer: {lr: 3.0e-3}
    trainer: {max_epochs: 3}

  cpu:
    data:
      defaults: [cjrc_cpu]
      questions_per_judgment: null
      cail2020: cail2020/train.json
      more: [cjrc/train_slice.json]
      laiw: cjrc/laiw_legal_cu.jsonl
    encoder: {defaults: [bert_base_chinese_4], layers: 11, frozen: 3, dropout: 0.0}
    model:
      max_length: 160
      stride: 8
      windows_per_question: 1
      prediction_length: 192
      prediction_windows: 4
      no_bias: -0.5 # a third of CJRC's yes-or-no questions are a no, and with CAIL2020's nearly half
    datamodule: {batch_size: 8, add_missed: true}
    optimizer: {lr: 8.0e-5, layer_decay: 0.9, head_lr_scale: 8}
    trainer:
      max_epochs: 1
      limit_val_batches: 0 # the run's last step scores validation anyway

  paper:
    data: {defaults: [cjrc_paper], cail2020: cail2020/train.json}
    encoder: {defaults: [roberta_wwm_ext]}
    optimizer: {lr: 3.0e-5}
    trainer: {max_epochs: 3}
