defaults:
  - bert_generator
  - _self_

_target_: legal_nlp.papers.summarizer.pointers.PointerGenerator
source_length: 2502
width: 256
dropout: 0.1
