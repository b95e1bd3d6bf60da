title: Our strongest CJRC reader, by the length of the document
notes:
  - Each validation passage is set among others of different causes of action. All rows have the same weights.
  - The rate of false answers is 100 less the em on unanswerable questions.
overrides: [experiment=cjrc_best]

panels:
  - {title: Official F1, metrics: [f1], subsets: [span, "yes", "no", unanswerable, all]}
  - {title: Right refusals, metrics: [em], subsets: [unanswerable]}

rows:
  - {name: the passage alone}
  - {name: "5,000 characters", overrides: [noise=buried, noise.length=5000]}
  - {name: "20,000 characters", overrides: [noise=buried, noise.length=20000]}

claims:
  - text: At 20,000 characters, F1 falls by at most 8
    higher: {row: "20,000 characters", column: validation/f1}
    lower: {row: the passage alone, column: validation/f1}
    margin: -8
