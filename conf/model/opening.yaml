_target_: legal_nlp.papers.summarizer.rules.Opening
characters: 300
marker: ""
