# @package _global_
# For experiment=summarizer: Pointer-Generator. With first_stage=bertsum it is BERT+SUMOPN.
defaults:
  - /profiles/pointer_generator: ${profile}
  - override /encoder: pointer_generator_${profile}
  - override /model: pointer_generator_${profile}
  - override /datamodule: pointer_generator_${profile}
  - override /first_stage: none

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.module.PointerGenerator
      cut: 2500 # characters that are read of a judgment, where there is no first stage
      top: 6 # units in an extract
      characters: 500 # in an extract
      source_length: 2502 # tokens
      max_length: 512 # of a summary
      width: 256
      dropout: 0.1
      # Decoding: changing these retrains nothing.
      search: best_first # or beam
      beam_width: 4
      min_length: 0
      no_repeat: null # no run of this many tokens is written twice
    datamodule:
      _target_: legal_nlp.papers.summarizer.datamodule.GeneratorDataModule
      batch_size: 8
  demo:
    encoder: {defaults: [tiny]}
    model: {top: 3, max_length: 64, beam_width: 2, width: 32, dropout: 0.0}
    datamodule: {batch_size: 16}
    optimizer: {lr: 1.0e-2}
    trainer: {max_epochs: 6}
  cpu:
    encoder: {defaults: [bert_base_chinese_4]}
    model: {max_length: 360, beam_width: 2, min_length: 150, no_repeat: 8, width: 64}
    optimizer: {lr: 3.0e-3}
    trainer: {max_epochs: 10}
  paper:
    encoder: {defaults: [bert_base_chinese], lowercase: true}
    model: {min_length: 150, no_repeat: 8}
    optimizer: {lr: 1.0e-3}
    trainer: {max_epochs: 18, accumulate_grad_batches: 1}
