_target_: legal_nlp.papers.bert_att.module.PlainBert
passage_length: 448
paragraphs: 1
max_question_length: 60
cache_frozen_layers: false
max_answer_length: 200
rank_prior: 0.0
consensus: 1
