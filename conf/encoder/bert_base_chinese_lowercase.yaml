defaults:
  - bert_base_chinese
  - _self_

lowercase: true # its vocabulary has no capitals, so a name such as 张X1 would become [UNK]
