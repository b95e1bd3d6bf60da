# The 2019 data with rule-made support labels, so that TransformerG's own layers can be pre-trained.
defaults:
  - cail2019
  - _self_
  - override /model@model: transformer_g

data:
  pseudo_support: true
model:
  width: ${model.width}
  layers: ${oc.select:model.layers,0}
  fusion: ${oc.select:model.fusion,G}
datamodule:
  placement: support
