defaults:
  - bert_base_chinese_lowercase
