title: Our strongest reader for DuReader
notes:
  - The two picker rows share their weights. The first writes its answer with the punctuation of its page.
  - The first row has no model. On yes or no, it gives the training split's majority class.
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: BLEU-4 and ROUGE-L, metrics: [bleu4, rouge_l], splits: [validation, test]}
  - {title: ROUGE-L, metrics: [rouge_l], splits: [test], subsets: [search, zhidao, description, entity, yes_no]}
  - {title: "Yes, no or depends", metrics: [yesno_accuracy], splits: [test], subsets: [yes_no]}

rows:
  - {name: first 200 characters, overrides: [experiment=bert_att, baseline=lead]}
  - {name: picker untidied, overrides: [experiment=bert_att_best, model.tidy=false]}
  - {name: picker, overrides: [experiment=bert_att_best]}

claims:
  - text: The picker beats no model
    higher: {row: picker, column: test/rouge_l}
    lower: {row: first 200 characters, column: test/rouge_l}
  - text: Tidying its punctuation helps
    higher: {row: picker, column: test/rouge_l}
    lower: {row: picker untidied, column: test/rouge_l}
  - text: The classifier of yes, no or depends beats the majority class
    higher: {row: picker, column: test/yesno_accuracy/yes_no}
    lower: {row: first 200 characters, column: test/yesno_accuracy/yes_no}
