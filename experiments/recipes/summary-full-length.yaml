title: Our strongest summariser, on ten judgments of the competition's length
notes:
  - It trains on judgments half as long. These ten chose nothing.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
  - summarize's text has captions, the parties' names and the whole ruling, which the references leave out.
overrides: [experiment=summarizer_best]
profile_overrides:
  cpu: [data.test=sfzy/official_sample.jsonl]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [test]}

rows:
  - {name: 300 from 本院认为, overrides: [experiment=summarizer, baseline=holding]}
  - {name: picker}
  - {name: as summarize shows it, overrides: [model.in_parts=true]}

claims:
  - text: The picker beats the rule
    higher: {row: picker, column: test/score}
    lower: {row: 300 from 本院认为, column: test/score}
