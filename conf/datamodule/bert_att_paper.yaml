_target_: legal_nlp.papers.bert_att.datamodule.DuReaderDataModule
batch_size: 4 # questions, each with all its passages
yes_no: close # the yes-or-no questions to train on: all, none, or those whose span is close to an answer
min_similarity: 0.0 # between a question's span and its answer, from 0 to 1
