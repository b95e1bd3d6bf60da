_target_: legal_nlp.papers.transformer_g.module.OfficialBaseline
max_length: 512 # tokens in a window, the question's included
max_question_length: 64
max_sentences: 59 # in a window
stride: 1 # sentences between the starts of two windows
truncate: false # read only a context's first window
match_embedding: false # mark the tokens that the question and the window share
freeze_encoder: false # train only the layers above the encoder, on its cached states
cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs, rows and seeds
inherit_heads: false # after pre-training, also keep the weights above the encoder whose shapes match
width: null # of the layers above the encoder; null: the encoder's own
support_weight: 5.0 # of the support loss, relative to the answer loss
# Decoding: changing these retrains nothing.
max_answer_length: 64
support_threshold: 0.5
support_holds_answer: false # the sentences that hold a span answer always count as support
refusal_bias: 0.0 # added to the log-probability of "unknown"
