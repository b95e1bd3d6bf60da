title: "BERTSUM-XNTL, table 6: before and after seven folds"
source: 面向司法文书的抽取-生成式自动摘要模型
notes:
  - score is the competition's 0.2 rouge1 + 0.4 rouge2 + 0.4 rouge_l, all F-scores over characters.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
  - On cpu, XNTL stands on frozen BERT layers, not on XLNet, and there are 364 short judgments in all.
  - The two rows of extractors are cut to 300 characters. XNTL reads up to 500, and summary-comparison scores that input.
  - The extractors always have seed 0, so further seeds add no training noise to the claim about them.
overrides: [experiment=summarizer]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}

rows:
  - {name: one extractor, overrides: [baseline=extract, first_stage.folds=1]}
  - {name: seven extractors, overrides: [baseline=extract]}
  - {name: XNTL on one extractor, overrides: [first_stage.folds=1]}
  - {name: XNTL on seven folds}

claims:
  - text: Seven folds raise the score
    higher: {row: XNTL on seven folds, column: test/score}
    lower: {row: XNTL on one extractor, column: test/score}
  - text: "Ours: averaging the folds improves the extract"
    higher: {row: seven extractors, column: test/score}
    lower: {row: one extractor, column: test/score}
