# Section 1.3 of the CJRC reader: span questions on general text first. Only the encoder carries over.
defaults:
  - /model@model: span_reader
  - /datamodule@datamodule: cjrc
  - _self_
  - /recipe/pretraining@_here_: ${profile}

seed: 0 # so that the reader's seeds share it
data:
  target: ${data}
datamodule:
  drop_missed: true
optimizer:
  _target_: legal_nlp.nn.optimization.Optimization
