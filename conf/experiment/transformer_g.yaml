# @package _global_
# TransformerG: multi-hop reading with supporting sentences, on CAIL2020.
defaults:
  - /data: transformer_g_${profile}
  - /model: transformer_g_${profile}
  - /datamodule: transformer_g_${profile}
  - /profiles/transformer_g: ${profile}
  - /recipe/transformer_g: null
  - _self_
  - override /encoder: transformer_g_${profile}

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
      match_embedding: false # mark the tokens that the question and the window share
      freeze_encoder: false # train only what stands above it, on cached states
      cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs, rows and seeds
      inherit_heads: false # after pre-training, also keep the weights above the encoder that fit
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
      support_holds_answer: false # the sentences that a span answer stands in are always support
      refusal_bias: 0.0 # added to the log-probability of "unknown"
    datamodule:
      _target_: legal_nlp.papers.transformer_g.datamodule.Cail2020DataModule
      batch_size: 16
      placement: first # which occurrence of a span answer is taught: the first, or the first inside the support
      one_window: false # train on each question's best window alone

  demo:
    data: # questions in each split
      _target_: legal_nlp.papers.transformer_g.corpus.Cail2020Demo
      train: 1600
      validation: 150
      test: 200
    encoder: {defaults: [tiny]}
    model: {max_length: 128, max_question_length: 32, match_embedding: true}
    optimizer: {lr: 3.0e-3}
    trainer: {max_epochs: 3}

  cpu:
    data:
      _target_: legal_nlp.papers.transformer_g.corpus.Cail2020File
      root: ${paths.data}
      file: cail2020/train.json # the only split that was released
      validation_share: 0.1 # of the contexts
      test_share: 0.1
      split_seed: 0
      drop_overlap: true # drop training contexts that repeat held-out ones
    encoder: {defaults: [bert_base_chinese_4]}
    model: {match_embedding: true, width: 256}
    datamodule: {batch_size: 8, one_window: true}
    optimizer: {lr: 1.0e-4, head_lr_scale: 10}
    trainer: {max_epochs: 1}

  paper: # The paper gives the epochs only as "3, 4, 5, ...". The rest are BERT's usual values for reading tasks.
    data: {defaults: [transformer_g_cpu]}
    encoder: {defaults: [roberta_wwm_ext]}
    tagger: {name: hanlp}
    optimizer: {lr: 3.0e-5}
    trainer: {max_epochs: 5}
