# @package _global_
# Our strongest reader for CAIL2020. It is free to leave the paper: docs/papers/transformer_g.md says how it does.
defaults:
  - /data: transformer_g_best_${profile}
  - /model: transformer_g_best_${profile}
  - /datamodule: transformer_g_best_${profile}
  - /profiles/transformer_g_best: ${profile}
  - _self_
  - override /encoder: transformer_g_best_${profile}
  - override /pretraining: cail2019_support

paper: transformer_g

profiles:
  all:
    tagger:
      _target_: legal_nlp.papers.transformer_g.tagger.Tagger
      name: rjieba # or hanlp
      models: [COARSE_ELECTRA_SMALL_ZH, CTB9_POS_ELECTRA_SMALL] # HanLP's, by name or folder; or one multi-task model
    model:
      _target_: legal_nlp.papers.transformer_g.module.TransformerG
      max_length: 512 # tokens in a window, the question's included
      max_question_length: 64
      max_sentences: 59 # in a window
      stride: 1 # sentences between the starts of two windows
      truncate: false # read a context's first window alone
      match_embedding: true # mark the tokens that the question and the window share
      freeze_encoder: false # train only what stands above it, on cached states
      cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs, rows and seeds
      inherit_heads: true # after pre-training, also keep the weights above the encoder that fit
      width: null # of what stands above the encoder; null: the encoder's own
      support_weight: 5.0 # of the support loss, beside the answer's
      tagger: ${tagger}
      edges: same_word # literal: the paper's three rules alone; none: no node sees another
      max_entities: 140
      max_nodes: 200
      layers: 2
      fusion: G # G, GO or GC
      graph_attention: dot_product # or additive, the classic GAT
      heads: 4
      dropout: 0.1
      # Decoding: changing these retrains nothing.
      max_answer_length: 64
      support_threshold: 0.5
      support_holds_answer: true # the sentences that a span answer stands in are always support
      refusal_bias: 0.0 # added to the log-probability of "unknown"
    datamodule:
      _target_: legal_nlp.papers.transformer_g.datamodule.Cail2020DataModule
      batch_size: 16
      placement: support # which occurrence of a span answer is taught: the first, or the first inside the support
      one_window: false # train on each question's best window alone

  demo:
    data: {defaults: [transformer_g_demo]}
    encoder: {defaults: [tiny]}
    model: {max_length: 128, max_question_length: 32}
    optimizer: {lr: 3.0e-3}
    trainer: {max_epochs: 3}

  cpu:
    data: {defaults: [transformer_g_cpu]}
    encoder: {defaults: [bert_base_chinese_3], frozen: 2, dropout: 0.0}
    model: {cache_frozen_layers: true, width: 128}
    datamodule: {batch_size: 8, one_window: true}
    optimizer: {lr: 1.5e-4, head_lr_scale: 5}
    trainer:
      max_epochs: 3
      limit_val_batches: 0 # the run's last step scores validation anyway

  paper:
    data: {defaults: [transformer_g_paper]}
    encoder: {defaults: [roberta_wwm_ext]}
    tagger: {name: hanlp}
    optimizer: {lr: 3.0e-5}
    trainer: {max_epochs: 5}
