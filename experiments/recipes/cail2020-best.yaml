title: Our strongest reader for CAIL2020
notes:
  - The competition's test set was never released. Validation and test here are parts of its training file.
  - On the cpu profile the minutes leave out the frozen layers' states, if another run has cached them.
overrides: [experiment=transformer_g_best]

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1], splits: [validation, test]}
  - {title: Joint F1 by answer type, metrics: [joint_f1], splits: [test], subsets: [span, "yes", "no", unknown]}

rows:
  - {name: transformer_g_best}
