# @package _global_
# BERTSUM-XNTL: extract sentences of a judgment, and then write its summary from them.
defaults:
  - /data: summarizer_${profile}
  - /model: summarizer_${profile}
  - /datamodule: summarizer_${profile}
  - /profiles/summarizer: ${profile}
  - _self_
  - override /encoder: summarizer_${profile}
  - override /first_stage: bertsum

paper: summarizer

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.module.Xntl
      cut: 2500 # characters that are read of a judgment, where there is no first stage
      top: 6 # units in an extract
      characters: 500 # in an extract
      source_length: 512 # tokens
      max_length: 512 # of a summary
      freeze_encoder: false # train only the decoder, on cached states
      width: 768
      layers: 12
      heads: 12
      dropout: 0.1
      segment: 128 # tokens
      memory: 256 # tokens that a segment sees before itself
      ycn: true
      softmax: hierarchical # or flat
      # Decoding: changing these retrains nothing.
      search: best_first # or beam
      beam_width: 4
      min_length: 0
      no_repeat: null # no run of this many tokens is written twice
    datamodule:
      _target_: legal_nlp.papers.summarizer.datamodule.GeneratorDataModule
      batch_size: 8

  demo:
    data: # judgments in each split
      _target_: legal_nlp.papers.summarizer.corpus.SummaryDemo
      train: 280
      validation: 20
      test: 30
    encoder: {defaults: [tiny]}
    model: {top: 3, max_length: 64, beam_width: 2, width: 64, layers: 2, heads: 4, dropout: 0.0, segment: 32, memory: 32}
    optimizer: {lr: 3.0e-3}
    trainer: {max_epochs: 6}

  cpu:
    data:
      _target_: legal_nlp.papers.summarizer.corpus.SummaryFile
      root: ${paths.data}
      file: sfzy/laiw_legal_js.jsonl
      validation_share: 0.15
      test_share: 0.2
      split_seed: 0
      test: null # a file to test on, in place of that share
      abridged: [] # files of abridged pairs, on which the generator trains as well
    encoder: {defaults: [bert_base_chinese_4]}
    model:
      max_length: 360
      freeze_encoder: true
      width: 256
      layers: 2
      heads: 4
      beam_width: 2
      min_length: 150
      no_repeat: 8
    datamodule: {batch_size: 4}
    optimizer: {lr: 1.0e-3}
    trainer: {max_epochs: 10}

  paper:
    data:
      defaults: [summarizer_cpu]
      file: sfzy/sfzy_small.json # the contest's first stage. `legal-nlp data fetch sfzy-full` says how to get all
      validation_share: 0.05
      test_share: 0.1
    encoder: {defaults: [bert_base_chinese], name: hfl/chinese-xlnet-mid}
    model: {min_length: 100, no_repeat: 8} # XLNet's tokens are often whole words
    datamodule: {batch_size: 4} # twice, for the paper's 8 on a 24 GB card
    optimizer: {lr: 1.0e-6, head_lr_scale: 100} # the paper's one rate would leave a new decoder untrained
    trainer: {max_epochs: 18, accumulate_grad_batches: 2}
