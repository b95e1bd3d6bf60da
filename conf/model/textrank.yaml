_target_: legal_nlp.papers.summarizer.rules.TextRank
cut: 2500
top: 6
characters: 300
