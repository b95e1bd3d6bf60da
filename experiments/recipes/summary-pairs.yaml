title: XNTL with more summaries to learn from
notes:
  - The abridged pairs are CAIL2020 summaries whose judgments are already cut short. Only the generator trains on them.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
overrides: [experiment=summarizer]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}

rows:
  - {name: 300 from 本院认为, overrides: [baseline=holding]}
  - {name: extractor alone, overrides: [baseline=extract]}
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
  - text: With them it beats its own extractor
    higher: {row: XNTL with the pairs, column: test/score}
    lower: {row: extractor alone, column: test/score}
