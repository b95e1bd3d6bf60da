_target_: legal_nlp.papers.summarizer.corpus.SummaryDemo
# The number of judgments in each split.
train: 280
validation: 20
test: 30
