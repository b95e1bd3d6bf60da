_target_: legal_nlp.papers.bert_att.best.module.RunPicker
longest: 400 # characters in a candidate answer, which is a run of sentences
temperature: 0.05 # of the softmax that turns the candidates' ROUGE-L into targets
penalty: 0.003 # L2, on the weights
# Decoding: changing these retrains nothing.
consensus: 25 # of this many most probable candidates, give the one that agrees most with the rest
tidy: true # in a submission, make punctuation full-width and end with a full stop
