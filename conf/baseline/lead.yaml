# @package _global_
# For experiment=bert_att: no model, but the opening of the first document.
defaults:
  - override /model: lead_${profile}

profiles:
  all:
    model:
      _target_: legal_nlp.papers.bert_att.baselines.lead.Lead
      characters: 200
