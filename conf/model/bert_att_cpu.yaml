defaults:
  - bert_att_paper
  - _self_

passage_length: 400
paragraphs: null
freeze_encoder: true
width: 64
dropout: 0.2
