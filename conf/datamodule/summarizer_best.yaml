_target_: legal_nlp.papers.summarizer.best.module.ClauseDataModule
batch_size: 8
