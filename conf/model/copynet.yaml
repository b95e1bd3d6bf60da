defaults:
  - pointer_generator
  - _self_

_target_: legal_nlp.papers.summarizer.pointers.CopyNet
