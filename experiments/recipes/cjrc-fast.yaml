title: Our fastest CJRC reader
notes:
  - Its teacher is cjrc_best, whose training is not in the cost.
overrides: [experiment=cjrc_fast]

panels:
  - {title: Official F1, metrics: [f1], splits: [validation, test], subsets: [span, "yes", "no", unanswerable, all]}

rows:
  - {name: cjrc_fast}
