# @package _global_
# Our strongest summariser. It leaves the paper altogether: docs/papers/summarizer.md says how it does.
defaults:
  - /data: summarizer_${profile}
  - /model: summarizer_best_${profile}
  - /datamodule: summarizer_best_${profile}
  - /profiles/summarizer_best: ${profile}
  - _self_

paper: summarizer

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.module.ClausePicker
      penalty: 3.0 # of the regressions on n-grams
      width: 24
      dropout: 0.1
      # Decoding: changing these retrains nothing.
      threshold: 0.33 # the probability that a clause needs, once the summary has target_length characters
      target_length: 270
      in_parts: false # true predicts and scores the text that `summarize` shows
    datamodule:
      _target_: legal_nlp.papers.summarizer.datamodule.ClauseDataModule
      batch_size: 8
    optimizer: {lr: 5.0e-3, weight_decay: 0.05}
    trainer: {max_epochs: 12, check_val_every_n_epoch: 4}
