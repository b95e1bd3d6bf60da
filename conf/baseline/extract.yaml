# @package _global_
# For experiment=summarizer: the first stage alone.
defaults:
  - override /model: extract_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.baselines.rules.Extract
      top: 6
      characters: 300
