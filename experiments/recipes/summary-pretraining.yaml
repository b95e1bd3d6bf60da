title: XNTL, pre-trained to copy
notes:
  - The pre-training uses no summary. Its text leaves out whatever repeats a validation or test judgment.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
  - Token accuracy is under teacher forcing.
  - >-
    On the cpu profile the generators have four decoder layers, where other tables have two. Only the pre-trained
    rows' settings were chosen on validation.
  - The row with the abridged pairs runs on the cpu profile alone. It trains for four epochs, and decodes greedily.
overrides: [experiment=summarizer]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}
  - {title: Token accuracy, metrics: [accuracy], subsets: [epoch_1, epoch_4, epoch_10]}

rows:
  - name: extract that XNTL reads
    overrides: [baseline=extract, model.characters=500]
    profile_overrides: {demo: [model.top=3]}
  - name: XNTL
    profile_overrides: {cpu: [model.layers=4]}
  - {name: XNTL pre-trained, overrides: [pretraining=copying]}
  - name: XNTL pre-trained, with the pairs
    profiles: [cpu]
    overrides:
      - pretraining=copying
      - data.abridged=[sfzy/abridged_dev.jsonl,sfzy/abridged_test.jsonl]
      - optimizer.lr=5e-4
      - trainer.max_epochs=4
      - model.beam_width=1

claims:
  - text: The pre-training raises the score
    higher: {row: XNTL pre-trained, column: test/score}
    lower: {row: XNTL, column: test/score}
  - text: It raises the token accuracy
    higher: {row: XNTL pre-trained, column: validation/accuracy/epoch_10}
    lower: {row: XNTL, column: validation/accuracy/epoch_10}
  - text: With it XNTL beats the extract that it reads
    higher: {row: XNTL pre-trained, column: test/score}
    lower: {row: extract that XNTL reads, column: test/score}
  - text: With the pairs too it beats that extract
    higher: {row: "XNTL pre-trained, with the pairs", column: test/score}
    lower: {row: extract that XNTL reads, column: test/score}
  - text: With the pairs too it beats XNTL with neither
    higher: {row: "XNTL pre-trained, with the pairs", column: test/score}
    lower: {row: XNTL, column: test/score}
