defaults:
  - bert_att_paper
  - _self_

paragraphs: null
width: 16
