title: "BERTSUM-XNTL: its copying, its softmax and its search"
source: 面向司法文书的抽取-生成式自动摘要模型
notes:
  - score is the competition's 0.2 rouge1 + 0.4 rouge2 + 0.4 rouge_l, all F-scores over characters.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
  - On cpu, XNTL stands on frozen BERT layers, not on XLNet, and there are 364 short judgments in all.
  - calls is the number of hypotheses scored for one summary. Beam search scores those of one length in one batch.
  - The beam search row has the first row's weights. For the softmax and the search, see the minutes under Cost.
overrides: [experiment=summarizer]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}
  - {title: Scoring calls, metrics: [calls], splits: [test]}

rows:
  - {name: BERTSUM-XNTL}
  - {name: no YCN, overrides: [model.ycn=false]}
  - {name: flat softmax, overrides: [model.softmax=flat]}
  - {name: beam search, overrides: [model.search=beam]}
  - name: the paper's one rate
    overrides: [optimizer.head_lr_scale=1, first_stage.fit.optimizer.head_lr_scale=1]
    profiles: [paper]

claims:
  - text: YCN copy raises the score
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: no YCN, column: test/score}
  - text: YCN copy leaves fewer figures unsupported
    higher: {row: no YCN, column: test/unsupported}
    lower: {row: BERTSUM-XNTL, column: test/unsupported}
  - text: Best-first search makes fewer calls
    higher: {row: beam search, column: test/calls}
    lower: {row: BERTSUM-XNTL, column: test/calls}
