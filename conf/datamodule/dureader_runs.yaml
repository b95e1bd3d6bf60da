_target_: legal_nlp.papers.bert_att.picker.RunDataModule
batch_size: 16
most_questions: 5000
