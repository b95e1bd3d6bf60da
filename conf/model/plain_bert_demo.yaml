defaults:
  - plain_bert_paper
  - _self_

paragraphs: null
