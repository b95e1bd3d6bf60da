title: Our strongest summariser
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}

rows:
  - {name: 300 from 本院认为, overrides: [experiment=summarizer, baseline=holding]}
  - {name: picker, overrides: [experiment=summarizer_best]}

claims:
  - text: The picker beats the rule
    higher: {row: picker, column: test/score}
    lower: {row: 300 from 本院认为, column: test/score}
