title: Our strongest CJRC reader
notes:
  - surest_20 is the fifth of the questions with the highest confidence. The confidence was fitted on validation.
overrides: [experiment=cjrc_best]

panels:
  - {title: Official F1, metrics: [f1], splits: [validation, test], subsets: [span, "yes", "no", unanswerable, all]}
  - title: F1 and confidence, by coverage
    metrics: [f1, confidence]
    splits: [test]
    subsets: [surest_20, surest_40, surest_60, surest_80, all]

rows:
  - {name: cjrc_best}
