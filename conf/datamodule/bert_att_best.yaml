_target_: legal_nlp.papers.bert_att.datamodule.RunDataModule
batch_size: 16
most_questions: 5000
