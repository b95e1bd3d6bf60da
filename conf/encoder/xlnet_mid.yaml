defaults:
  - bert_base_chinese
  - _self_

name: hfl/chinese-xlnet-mid
