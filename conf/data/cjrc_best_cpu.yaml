defaults:
  - cjrc_cpu
  - _self_

questions_per_judgment: null
cail2020: cail2020/train.json
more: [cjrc/train_slice.json]
laiw: cjrc/laiw_legal_cu.jsonl
cail2021: [cail2021/cail2021_mrc_small.json, cail2021/cjrc3_small_train.json]
unlabelled: [judgments/judge-criminal.jsonl, sfzy/laiw_legal_js.jsonl]
