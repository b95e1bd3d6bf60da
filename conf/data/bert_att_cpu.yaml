_target_: legal_nlp.papers.bert_att.corpus.DuReaderFiles
root: ${paths.data}
train: [dureader/search.train.json, dureader/zhidao.train.json]
test: [dureader/search.dev.json, dureader/zhidao.dev.json] # the official test files have no answers
validation_share: 0.2 # of the training questions
most_validated: 2000
fold: 0 # which of those shares validates. To cross-validate, sweep 0,1,2,3,4
