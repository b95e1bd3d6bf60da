_target_: legal_nlp.papers.bert_att.corpus.DuReaderDemo
# The number of questions in each split.
train: 480
validation: 60
test: 120
