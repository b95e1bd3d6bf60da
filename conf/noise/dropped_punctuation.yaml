_target_: legal_nlp.papers.cjrc.noise.Noise
kind: dropped_punctuation
rate: 0.5
seed: 0
