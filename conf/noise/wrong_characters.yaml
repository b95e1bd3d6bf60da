_target_: legal_nlp.papers.cjrc.noise.Noise
kind: wrong_characters
rate: 0.1
seed: 0
