_target_: legal_nlp.papers.summarizer.datamodules.ExtractorDataModule
batch_size: 8
