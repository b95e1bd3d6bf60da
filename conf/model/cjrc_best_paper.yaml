defaults:
  - cjrc_paper
  - _self_

match_embedding: true
locator: true # choose a question's windows with a model of where answers are
cues: true # add hand-made features, such as negation and word overlap, to the answer-type logits
# Decoding: changing these retrains nothing.
enough_share: 0.75 # stop reading windows once the locator gives those so far this probability of holding the answer
by_expected_f1: true
