_target_: legal_nlp.papers.summarizer.rules.Extract
top: 6
characters: 300
