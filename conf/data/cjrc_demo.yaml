_target_: legal_nlp.papers.cjrc.corpus.CjrcDemo
# The number of judgments in each split.
train: 500
validation: 60
test: 100
