_target_: legal_nlp.papers.bert_att.picker.RunPicker
longest: 400 # characters in a run
temperature: 0.05 # of the softmax that makes the runs' ROUGE-L into targets
penalty: 0.003 # on the weights' squares

# Decoding: changing these retrains nothing.
consensus: 25 # of this many most probable runs, give the one that agrees most with the rest
tidy: true # in a submission, make punctuation full-width and end with a full stop
