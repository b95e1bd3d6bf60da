defaults:
  - cjrc_paper
  - _self_

max_question_length: 48
match_embedding: true
locator: true # choose a question's windows with a model of where answers are
cues: true # add hand-made features, such as negation and word overlap, to the answer-type logits
multi_span: true # add a tagger for answers of several spans
# Decoding: changing these retrains nothing.
enough_share: 0.75 # stop reading windows once the locator gives those so far this probability of holding the answer
by_expected_f1: true
calibrate_on_lists: true # fit the confidence on generated questions too
