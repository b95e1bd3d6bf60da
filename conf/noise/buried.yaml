_target_: legal_nlp.papers.cjrc.burying.Burying
length: 20000 # characters
seed: 0
