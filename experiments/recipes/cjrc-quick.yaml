title: The CJRC reader that trains soonest
overrides: [experiment=cjrc_quick]

panels:
  - {title: Official F1, metrics: [f1], splits: [validation], subsets: [span, "yes", "no", unanswerable, all]}

rows:
  - {name: cjrc_quick}
