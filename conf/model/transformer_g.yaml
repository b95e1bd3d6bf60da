defaults:
  - official_baseline
  - _self_

_target_: legal_nlp.papers.transformer_g.model.TransformerG
tagger: ${tagger}
edges: same_word # literal: the paper's three rules alone; none: no node sees another
max_entities: 140
max_nodes: 200
layers: 2
fusion: G # G, GO or GC
graph_attention: dot_product # or additive, the classic GAT
heads: 4
dropout: 0.1
