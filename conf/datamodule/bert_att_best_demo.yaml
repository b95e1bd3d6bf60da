defaults:
  - bert_att_best
  - _self_

most_questions: 5000
