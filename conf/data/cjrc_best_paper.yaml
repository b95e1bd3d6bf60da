defaults:
  - cjrc_paper
  - _self_

cail2020: cail2020/train.json
cail2021: [cail2021/cail2021_mrc_small.json, cail2021/cjrc3_small_train.json]
unlabelled: [judgments/judge-criminal.jsonl, sfzy/laiw_legal_js.jsonl]
