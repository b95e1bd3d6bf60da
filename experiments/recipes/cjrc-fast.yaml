title: Our fastest CJRC reader
overrides: [experiment=cjrc_fast]

panels:
  - {title: Official F1, metrics: [f1], splits: [validation, test], subsets: [span, "yes", "no", unanswerable, all]}

rows:
  - {name: cjrc_fast}
