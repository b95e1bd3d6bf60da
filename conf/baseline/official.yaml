# @package _global_
# For experiment=transformer_g: CAIL2020's own baseline.
defaults:
  - override /model: official_${profile}

model:
  width: null # its heads stand on the encoder itself, under recipe/transformer_g too

profiles:
  all:
    model:
      _target_: legal_nlp.papers.transformer_g.module.OfficialBaseline
      max_length: 512 # tokens in a window, the question's included
      max_question_length: 64
      max_sentences: 59 # in a window
      stride: 1 # sentences between the starts of two windows
      truncate: false # read a context's first window alone
      match_embedding: false # mark the tokens that the question and the window share
      freeze_encoder: false # train only what stands above it, on cached states
      cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs, rows and seeds
      inherit_heads: false # after pre-training, also keep the weights above the encoder that fit
      width: null # of what stands above the encoder; null: the encoder's own
      support_weight: 5.0 # of the support loss, beside the answer's
      # Decoding: changing these retrains nothing.
      max_answer_length: 64
      support_threshold: 0.5
      support_holds_answer: false # the sentences that a span answer stands in are always support
      refusal_bias: 0.0 # added to the log-probability of "unknown"
  demo:
    model: {max_length: 128, max_question_length: 32, match_embedding: true}
  cpu:
    model: {match_embedding: true}
