# @package _global_
# For experiment=summarizer: the 300 characters from where the court's reasoning starts.
defaults:
  - override /model: holding_${profile}
  - override /first_stage: none

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.baselines.rules.Opening
      characters: 300
      marker: 本院认为
