defaults:
  - cjrc_cpu
  - _self_

questions_per_judgment: null
cail2020: cail2020/train.json
more: [cjrc/train_slice.json]
laiw: cjrc/laiw_legal_cu.jsonl
