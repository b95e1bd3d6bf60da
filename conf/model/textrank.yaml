_target_: legal_nlp.papers.summarizer.baselines.rules.TextRank
cut: 2500
top: 6
characters: 300
