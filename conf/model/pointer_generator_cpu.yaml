defaults:
  - copynet_cpu
  - _self_

_target_: legal_nlp.papers.summarizer.module.PointerGenerator
