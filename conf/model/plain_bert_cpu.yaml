defaults:
  - plain_bert_paper
  - _self_

passage_length: 400
paragraphs: null
