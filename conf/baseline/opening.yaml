# @package _global_
# For experiment=summarizer: the first 300 characters.
defaults:
  - override /model: opening_${profile}
  - override /first_stage: none

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.baselines.rules.Opening
      characters: 300
      marker: ""
