defaults:
  - bert_base_chinese_3
  - _self_

frozen: 2
dropout: 0.0
