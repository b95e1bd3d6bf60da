_target_: legal_nlp.papers.summarizer.datamodule.ClauseDataModule
batch_size: 8
