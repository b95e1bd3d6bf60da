defaults:
  - bert_generator
  - _self_

_target_: legal_nlp.papers.summarizer.xntl.Xntl
freeze_encoder: false # train only the decoder, on cached states
width: 768
layers: 12
heads: 12
dropout: 0.1
segment: 128 # tokens
memory: 256 # tokens that a segment sees before itself
ycn: true
softmax: hierarchical # or flat
