# Questions in each split.
_target_: legal_nlp.papers.transformer_g.corpus.Cail2020Demo
train: 1600
validation: 150
test: 200
