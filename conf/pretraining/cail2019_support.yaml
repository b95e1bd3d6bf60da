# @package _global_
# As cail2019, but with rule-made support labels, so that TransformerG's own layers can be pre-trained.
defaults:
  - cail2019
  - _self_
  - optional /preset/cail2019_support: ${profile}
  - override /model@pretraining.model: transformer_g_paper

pretraining:
  data: {pseudo_support: true}
  model:
    width: ${model.width}
    layers: ${oc.select:model.layers,0}
    fusion: ${oc.select:model.fusion,G}
    edges: ${oc.select:model.edges,same_word}
    graph_attention: ${oc.select:model.graph_attention,dot_product}
    heads: ${oc.select:model.heads,4}
  datamodule: {placement: support}
