_target_: legal_nlp.papers.summarizer.datamodules.GeneratorDataModule
batch_size: 8
