_target_: legal_nlp.papers.bert_att.module.BertAtt
passage_length: 448 # characters that are read of each document
paragraphs: 1 # of each document, chosen by overlap with the question; null: as many as fit
max_question_length: 60
cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs and seeds
freeze_encoder: false # train only the layers above the encoder, on its cached states
width: 768 # the paper's d
dropout: 0.1
bidirectional: true # false: a one-way LSTM in the context layer
passage_to_question: true
question_to_passage: true
self_attention: true
signals: false # mark each document's rank, and the words that a passage shares with its question
# Decoding: changing these retrains nothing.
max_answer_length: 200
rank_prior: 0.0 # a span's probability is divided by its document's rank to this power
consensus: 1 # of this many most probable spans, give the one that agrees most with the rest
