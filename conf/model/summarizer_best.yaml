_target_: legal_nlp.papers.summarizer.best.module.ClausePicker
penalty: 3.0 # L2, of the regressions on n-grams
width: 24
dropout: 0.1
# Decoding: changing these retrains nothing.
threshold: 0.33 # the probability that a clause needs, once the summary has target_length characters
target_length: 270
in_parts: false # true predicts and scores the text that `summarize` shows
