title: XNTL with more summaries to learn from
notes:
  - The abridged pairs are CAIL2020 summaries whose judgments are already cut short. Only the generator trains on them.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
  - XNTL reads an extract of up to 500 characters. The one that is cut to 300 is as long as the heuristic baseline.
overrides: [experiment=summarizer]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}

rows:
  - {name: 300 from 本院认为, overrides: [baseline=holding]}
  - {name: extract cut to 300, overrides: [baseline=extract]}
  - name: extract that XNTL reads
    overrides: [baseline=extract, model.characters=500]
    profile_overrides: {demo: [model.top=3]}
  - {name: XNTL}
  - name: XNTL with the pairs
    profiles: [cpu]
    overrides: ["data.abridged=[sfzy/abridged_dev.jsonl,sfzy/abridged_test.jsonl]", trainer.max_epochs=4]

claims:
  - text: The pairs help
    higher: {row: XNTL with the pairs, column: test/score}
    lower: {row: XNTL, column: test/score}
  - text: With them it beats the rule
    higher: {row: XNTL with the pairs, column: test/score}
    lower: {row: 300 from 本院认为, column: test/score}
  - text: With them it beats the extract that it reads
    higher: {row: XNTL with the pairs, column: test/score}
    lower: {row: extract that XNTL reads, column: test/score}
  - text: With them it beats its own extractor, cut to 300 characters
    higher: {row: XNTL with the pairs, column: test/score}
    lower: {row: extract cut to 300, column: test/score}
