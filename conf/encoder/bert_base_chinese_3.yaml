defaults:
  - bert_base_chinese_4
  - _self_

layers: 3
