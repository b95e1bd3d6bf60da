defaults:
  - bert_att_cpu
  - _self_

train:
  - dureader/dureader_raw.zip/raw/trainset/search.train.json
  - dureader/dureader_raw.zip/raw/trainset/zhidao.train.json
test:
  - dureader/dureader_raw.zip/raw/devset/search.dev.json
  - dureader/dureader_raw.zip/raw/devset/zhidao.dev.json
cache: ${paths.runs}/cache # the training files are unpacked here once; null: read the zip at each pass
