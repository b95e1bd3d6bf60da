# @package _global_
# BERT_Att: free-form answers from web pages, on DuReader.
defaults:
  - /data: bert_att_${profile}
  - /model: bert_att_${profile}
  - /datamodule: bert_att_${profile}
  - /profiles/bert_att: ${profile}
  - _self_
  - override /encoder: bert_att_${profile}

paper: bert_att

profiles:
  all:
    model:
      _target_: legal_nlp.papers.bert_att.module.BertAtt
      passage_length: 448 # characters that are read of each document
      paragraphs: 1 # of each document, by overlap; null: as many as fit
      max_question_length: 60
      cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs and seeds
      freeze_encoder: false # train only what stands above it, on cached states
      width: 768 # the paper's d
      dropout: 0.1
      bidirectional: true # false: a one-way LSTM in the context layer
      passage_to_question: true
      question_to_passage: true
      self_attention: true
      # Decoding: changing these retrains nothing.
      max_answer_length: 200
      rank_prior: 0.0 # a span's probability is divided by its document's rank to this power
    datamodule:
      _target_: legal_nlp.papers.bert_att.datamodule.DuReaderDataModule
      batch_size: 4 # questions, each with all its passages
      yes_no: close # such questions to train on: all, none, or those whose span is close to an answer
      min_similarity: 0.0 # between a question's span and its answer, from 0 to 1

  demo:
    data: # questions in each split
      _target_: legal_nlp.papers.bert_att.corpus.DuReaderDemo
      train: 480
      validation: 60
      test: 120
    encoder: {defaults: [tiny]}
    model: {paragraphs: null, width: 16}
    datamodule: {batch_size: 16}
    optimizer: {lr: 2.0e-3, head_lr_scale: 7}
    trainer: {max_epochs: 4}

  cpu:
    data:
      _target_: legal_nlp.papers.bert_att.corpus.DuReaderFiles
      root: ${paths.data}
      train: [dureader/search.train.json, dureader/zhidao.train.json]
      test: [dureader/search.dev.json, dureader/zhidao.dev.json] # the official test files have no answers
      validation_share: 0.2 # of the training questions
      most_validated: 2000
    encoder: {defaults: [bert_base_chinese_4]}
    model: {passage_length: 400, paragraphs: null, freeze_encoder: true, width: 64, dropout: 0.2}
    optimizer: {lr: 2.0e-3}
    trainer: {max_epochs: 2} # more gained nothing on validation

  paper: # The paper's table of hyperparameters is lost. These are usual values for BERT under LSTMs.
    data:
      defaults: [bert_att_cpu]
      train:
        - dureader/dureader_raw.zip/raw/trainset/search.train.json
        - dureader/dureader_raw.zip/raw/trainset/zhidao.train.json
      test:
        - dureader/dureader_raw.zip/raw/devset/search.dev.json
        - dureader/dureader_raw.zip/raw/devset/zhidao.dev.json
    encoder: {defaults: [bert_base_chinese], lowercase: true}
    optimizer: {lr: 3.0e-5, head_lr_scale: 10}
    trainer: {max_epochs: 2, accumulate_grad_batches: 4}
