_target_: legal_nlp.papers.cjrc.module.CjrcReader
max_length: 512 # tokens in a window, the question's included
stride: 128 # tokens between the starts of two windows
max_question_length: 32
windows_per_question: null # null: all; n: those that overlap most with the question
match_embedding: false # mark the tokens that the question and the window share
# Decoding: changing these retrains nothing.
n_best: 20
max_answer_length: 55
prediction_length: null # null: max_length
prediction_windows: null # null: windows_per_question
by_expected_f1: false # choose the answer with the highest expected F1, and not the most probable
no_bias: 0.0 # added to the log-probability of "no"
refusal_bias: 0.0 # added to the log-probability of "unanswerable"
