defaults:
  - transformer_g_paper
  - _self_

match_embedding: true
inherit_heads: true
support_holds_answer: true
