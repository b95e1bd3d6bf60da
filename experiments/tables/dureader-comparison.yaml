title: "BERT_Att, table 2: against other models"
source: 基于BERT_Att的机器阅读理解模型
notes:
  - >-
    Except on the paper profile, each trained row first sees the same fixed span questions on general text, since
    little of DuReader is at hand. On cpu there are 141 questions to train on and 200 to test, so intervals are wide,
    and every encoder is frozen, with its vectors cached. Plain BERT alone trains the upper two of its four layers.
  - The table's figures are lost. The paper gives its gain without naming a baseline, and we set it beside BERT.
  - The first row has no model. On yes or no, it gives the training split's majority class.
overrides: [experiment=bert_att]
profile_overrides:
  demo: [pretraining=warm_start]
  cpu: [pretraining=warm_start]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: BLEU-4 and ROUGE-L, metrics: [bleu4, rouge_l], splits: [validation, test]}
  - {title: "Yes, no or depends", metrics: [yesno_accuracy], splits: [test], subsets: [yes_no]}

rows:
  - {name: first 200 characters, overrides: [baseline=lead, pretraining=none]}
  - {name: Match-LSTM, overrides: [baseline=match_lstm, encoder=word2vec]}
  - {name: BiDAF, overrides: [baseline=passage_bidaf, encoder=word2vec]}
  - {name: BERT, overrides: [baseline=plain_bert], profile_overrides: {cpu: [recipe/plain_bert=comparison]}}
  - {name: BERT_Att}

claims:
  - text: BERT_Att beats BERT in BLEU-4
    higher: {row: BERT_Att, column: test/bleu4}
    lower: {row: BERT, column: test/bleu4}
    published: 3.2
  - text: BERT_Att beats BERT in ROUGE-L
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: BERT, column: test/rouge_l}
    published: 2.1
  - text: BERT_Att beats Match-LSTM
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: Match-LSTM, column: test/rouge_l}
  - text: BERT_Att beats BiDAF
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: BiDAF, column: test/rouge_l}
  - text: BERT beats Match-LSTM
    higher: {row: BERT, column: test/rouge_l}
    lower: {row: Match-LSTM, column: test/rouge_l}
  - text: BERT beats BiDAF
    higher: {row: BERT, column: test/rouge_l}
    lower: {row: BiDAF, column: test/rouge_l}
  - text: "Ours: BERT_Att beats no model"
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: first 200 characters, column: test/rouge_l}
