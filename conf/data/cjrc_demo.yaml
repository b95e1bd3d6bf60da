# Judgments in each split.
_target_: legal_nlp.papers.cjrc.corpus.CjrcDemo
train: 500
validation: 60
test: 100
