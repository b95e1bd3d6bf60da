_target_: legal_nlp.papers.transformer_g.tagger.Tagger
name: rjieba
models: [COARSE_ELECTRA_SMALL_ZH, CTB9_POS_ELECTRA_SMALL] # HanLP's, by name or folder; or one multi-task model
