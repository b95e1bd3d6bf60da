defaults:
  - sfzy_cpu
  - _self_

file: sfzy/train.jsonl # from the organisers: `legal-nlp data fetch sfzy-full` says how
validation_share: 0.05
test_share: 0.1
