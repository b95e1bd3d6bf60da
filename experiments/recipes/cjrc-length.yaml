title: Our strongest CJRC reader, by the length of the document
notes:
  - Each validation passage is set among others of different causes of action. Both rows have the same weights.
  - The rate of false answers is 100 less the em on unanswerable questions.
  - The confidence was fitted on these passages, and on a quarter of them set in 10,000 characters.
overrides: [experiment=cjrc_best]

panels:
  - {title: Official F1, metrics: [f1], subsets: [span, "yes", "no", unanswerable, all]}
  - {title: Right refusals, metrics: [em], subsets: [unanswerable]}
  - {title: "F1 and confidence, by coverage", metrics: [f1, confidence], subsets: [surest_20, surest_60, all]}

rows:
  - {name: the passage alone}
  - {name: "20,000 characters", overrides: [noise=buried, noise.length=20000]}

claims:
  - text: At 20,000 characters, F1 falls by at most 4
    higher: {row: "20,000 characters", column: validation/f1}
    lower: {row: the passage alone, column: validation/f1}
    margin: -4
