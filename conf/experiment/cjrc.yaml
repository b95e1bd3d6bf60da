# @package _global_
# The CJRC reader (doi:10.13245/j.hust.220222).
defaults:
  - /data: cjrc_${profile}
  - /model: cjrc_${profile}
  - /datamodule: cjrc_${profile}
  - /profiles/cjrc: ${profile}
  - /recipe/cjrc: null
  - _self_
  - override /encoder: cjrc_${profile}

paper: cjrc

profiles:
  all:
    model:
      _target_: legal_nlp.papers.cjrc.module.CjrcReader
      max_length: 512 # tokens in a window, the question's included
      stride: 128 # between the starts of two windows
      max_question_length: 32
      windows_per_question: null # null: all; n: those that overlap most with the question
      match_embedding: false # mark the tokens that the question and the window share
      # Decoding: changing these retrains nothing.
      n_best: 20
      max_answer_length: 55
      prediction_length: null # null: max_length
      prediction_windows: null # null: windows_per_question
      by_expected_f1: false # choose the answer with the highest expected F1, and not the most probable
      no_bias: 0.0 # added to the log-probability of "no"
      refusal_bias: 0.0
    datamodule:
      _target_: legal_nlp.papers.cjrc.datamodule.CjrcDataModule
      batch_size: 16
      drop_missed: false # leave out the windows that miss their answer, or else teach them as unanswerable
      add_missed: false # when all of a question's windows miss its answer, add one that holds it
      fraction: 1.0 # of the training judgments

  demo:
    data: # judgments in each split
      _target_: legal_nlp.papers.cjrc.corpus.CjrcDemo
      train: 500
      validation: 60
      test: 100
    encoder: {defaults: [tiny]}
    model: {max_length: 128, stride: 64, match_embedding: true}
    optimizer: {lr: 3.0e-3}
    trainer: {max_epochs: 2}

  cpu:
    data:
      _target_: legal_nlp.papers.cjrc.corpus.CjrcFiles
      root: ${paths.data}
      train: cjrc/dev_ground_truth.json
      validation: null # null: hold out a share of the training judgments
      validation_share: 0.2
      split_seed: 0
      test: cjrc/test_ground_truth.json
      # Each dev judgment's sixth question is unanswerable. Without it they are as scarce as in the paper's training set.
      questions_per_judgment: 5
      drop_overlap: true # drop training judgments that repeat held-out ones
      cail2020: null # a CAIL2020 reading file to train on as well
      more: [] # CJRC files to train on as well
      laiw: null # LAiW's file of CJRC questions, likewise
    encoder: {defaults: [bert_base_chinese_4]}
    model: {max_length: 192, stride: 64, windows_per_question: 1, match_embedding: true}
    datamodule: {batch_size: 8, drop_missed: true}
    optimizer: {lr: 1.0e-4, head_lr_scale: 10}
    trainer: {max_epochs: 2}

  paper: # The paper gives no rate, batch or epochs for its reader. These are BERT's usual values for reading tasks.
    data:
      defaults: [cjrc_cpu]
      train: cjrc/big_train_data.json
      validation: cjrc/dev_ground_truth.json
      questions_per_judgment: null
    encoder: {defaults: [roberta_wwm_ext]}
    optimizer: {lr: 3.0e-5}
    trainer: {max_epochs: 3}
