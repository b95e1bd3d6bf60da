# @package _global_
# For experiment=summarizer: TextRank.
defaults:
  - override /model: textrank_${profile}
  - override /first_stage: none

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.baselines.rules.TextRank
      cut: 2500
      top: 6
      characters: 300
