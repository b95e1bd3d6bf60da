defaults:
  - cjrc_cpu
  - _self_

questions_per_judgment: null
more: [cjrc/train_slice.json]
laiw: cjrc/laiw_legal_cu.jsonl
