# Run it from the repository's root, where its model's class is found.
title: CAIL2020 with no model
notes:
  - The competition's test set was never released. Validation and test here are parts of its training file.
overrides: [experiment=transformer_g, +system=any]

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1], splits: [validation, test]}

rows:
  - {name: always unknown, overrides: ["model={_target_: experiments.no_model.Cail2020Refusal}"]}
