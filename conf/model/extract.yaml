_target_: legal_nlp.papers.summarizer.baselines.rules.Extract
top: 6
characters: 300
