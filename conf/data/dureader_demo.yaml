# Questions in each split.
_target_: legal_nlp.papers.bert_att.corpus.DuReaderDemo
train: 480
validation: 60
test: 120
