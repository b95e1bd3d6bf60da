# Judgments in each split.
_target_: legal_nlp.papers.summarizer.corpus.SummaryDemo
train: 280
validation: 20
test: 30
