_target_: legal_nlp.papers.cjrc.long_context.LongContext
length: 20000 # characters
seed: 0
