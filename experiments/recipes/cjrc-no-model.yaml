# Run it from the repository's root, where its model's class is found.
title: CJRC with no model
overrides: [experiment=cjrc, +system=any]

panels:
  - {title: Official F1 and the paper's, metrics: [f1, paper_f1], splits: [validation, test]}

rows:
  - {name: always refuse, overrides: ["model={_target_: experiments.no_model.CjrcRefusal}"]}
