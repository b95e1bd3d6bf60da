defaults:
  - bert_base_chinese_lowercase
  - _self_

layers: 11
frozen: 6
dropout: 0.0
