_target_: legal_nlp.papers.summarizer.picker.ClauseDataModule
batch_size: 8
