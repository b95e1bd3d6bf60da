defaults:
  - copynet_paper
  - _self_

_target_: legal_nlp.papers.summarizer.module.PointerGenerator
