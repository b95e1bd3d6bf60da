defaults:
  - bert_base_chinese_lowercase
  - _self_

layers: 4
