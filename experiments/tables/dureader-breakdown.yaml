title: "BERT_Att, figure 5 and table 4: by source and by type of question"
source: 基于BERT_Att的机器阅读理解模型
notes:
  - >-
    Except on the paper profile, each trained row first sees the same fixed span questions on general text, since
    little of DuReader is at hand. On cpu there are 141 questions to train on and 200 to test, so intervals are wide,
    and the encoder is frozen, with its vectors cached.
  - One model is trained on both sources, and scored on each.
  - Table 5's examples are real text, so they stay in the runs folder, as examples.json in each row's test step.
overrides: [experiment=bert_att]
profile_overrides:
  demo: [pretraining=warm_start]
  cpu: [pretraining=warm_start]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: By source, metrics: [bleu4, rouge_l], splits: [test], subsets: [search, zhidao]}
  - {title: By type, metrics: [bleu4, rouge_l], splits: [test], subsets: [description, entity, yes_no]}

rows:
  - {name: first 200 characters, overrides: [baseline=lead, pretraining=none]}
  - {name: BERT_Att}

plots:
  - {name: figure-5, title: Search against Zhidao, x: source, column: test/rouge_l, bars: [search, zhidao]}

claims:
  - text: Zhidao scores above Search
    higher: {row: BERT_Att, column: test/rouge_l/zhidao}
    lower: {row: BERT_Att, column: test/rouge_l/search}
  - text: Description questions score above entity questions
    higher: {row: BERT_Att, column: test/rouge_l/description}
    lower: {row: BERT_Att, column: test/rouge_l/entity}
  - text: Entity questions score above yes or no questions
    higher: {row: BERT_Att, column: test/rouge_l/entity}
    lower: {row: BERT_Att, column: test/rouge_l/yes_no}
