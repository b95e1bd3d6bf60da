# @package _global_
# For experiment=summarizer: the extractor's labels, made from the reference.
defaults:
  - override /model: oracle_${profile}
  - override /first_stage: none

profiles:
  all:
    model:
      _target_: legal_nlp.papers.summarizer.baselines.rules.Oracle
      unit: sentence # or clause
