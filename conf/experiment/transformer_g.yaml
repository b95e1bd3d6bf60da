# @package _global_
# TransformerG: multi-hop reading with supporting sentences, on CAIL2020.
defaults:
  - /model: transformer_g
  - /datamodule: cail2020
  - /data: cail2020_${profile}
  - /recipe/transformer_g: ${profile}
  - _self_

paper: transformer_g
tagger:
  _target_: legal_nlp.papers.transformer_g.tagger.Tagger
  # `name`, rjieba or hanlp, comes from the recipe.
  models: [COARSE_ELECTRA_SMALL_ZH, CTB9_POS_ELECTRA_SMALL] # HanLP's, by name or folder; or one multi-task model
