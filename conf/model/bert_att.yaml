defaults:
  - passage_bidaf
  - _self_

_target_: legal_nlp.papers.bert_att.model.BertAtt
width: 768 # the paper's d
bidirectional: true # false: a one-way LSTM in the context layer
passage_to_question: true
question_to_passage: true
self_attention: true
