# @package _global_
# For experiment=bert_att: the encoder under two pointers.
defaults:
  - /profiles/plain_bert: ${profile}
  - /recipe/plain_bert: null
  - override /model: plain_bert_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.bert_att.module.PlainBert
      passage_length: 448 # characters that are read of each document
      paragraphs: 1 # of each document, by overlap; null: as many as fit
      max_question_length: 60
      cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs and seeds
      # Decoding: changing these retrains nothing.
      max_answer_length: 200
      rank_prior: 0.0 # a span's probability is divided by its document's rank to this power
  demo:
    model: {paragraphs: null}
    optimizer: {lr: 3.0e-3, head_lr_scale: 1.0}
    trainer: {max_epochs: 4}
  cpu:
    model: {passage_length: 400, paragraphs: null}
    optimizer: {lr: 1.0e-4, head_lr_scale: 10}
    trainer: {max_epochs: 2}
  paper:
    optimizer: {lr: 3.0e-5, head_lr_scale: 1.0}
    trainer: {max_epochs: 2, accumulate_grad_batches: 4}
