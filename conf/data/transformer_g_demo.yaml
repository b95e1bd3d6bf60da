_target_: legal_nlp.papers.transformer_g.corpus.Cail2020Demo
# The number of questions in each split.
train: 1600
validation: 150
test: 200
