_target_: legal_nlp.papers.summarizer.datamodule.GeneratorDataModule
batch_size: 4 # accumulated twice, for the paper's 8 on a 24 GB card
