defaults:
  - bert_att_paper
  - _self_

batch_size: 16
