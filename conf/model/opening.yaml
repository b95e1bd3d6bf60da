_target_: legal_nlp.papers.summarizer.baselines.rules.Opening
characters: 300
marker: "" # start from these words
