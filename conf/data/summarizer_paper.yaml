defaults:
  - summarizer_cpu
  - _self_

file: sfzy/sfzy_small.json # the contest's first stage. `legal-nlp data fetch sfzy-full` says how to get all
validation_share: 0.05
test_share: 0.1
