_target_: legal_nlp.papers.bert_att.baselines.PlainBert
passage_length: 448 # characters that are read of each document
paragraphs: 1 # of each document, by overlap; null: as many as fit
max_question_length: 60
cache_frozen_layers: false # keep the states of encoder.frozen's layers, for later epochs and seeds

# Decoding: changing these retrains nothing.
max_answer_length: 200
rank_prior: 0.0 # a span's probability is divided by its document's rank to this power
