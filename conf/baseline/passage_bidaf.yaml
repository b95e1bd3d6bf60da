# @package _global_
# For experiment=bert_att: BiDAF. The paper's has encoder=word2vec.
defaults:
  - override /model: passage_bidaf_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.bert_att.module.PassageBidaf
      passage_length: 448 # characters that are read of each document
      paragraphs: 1 # of each document, by overlap; null: as many as fit
      max_question_length: 60
      cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs and seeds
      freeze_encoder: false # train only what stands above it, on cached states
      width: 150 # of one LSTM direction
      dropout: 0.1
      # Decoding: changing these retrains nothing.
      max_answer_length: 200
      rank_prior: 0.0 # a span's probability is divided by its document's rank to this power
  demo:
    model: {paragraphs: null, width: 16}
  cpu:
    model: {passage_length: 400, paragraphs: null, freeze_encoder: true, width: 64, dropout: 0.2}
