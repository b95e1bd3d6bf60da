title: "BERT_Att, table 3: its modules"
source: 基于BERT_Att的机器阅读理解模型
notes:
  - >-
    Except on the paper profile, each trained row first sees the same fixed span questions on general text, since
    little of DuReader is at hand. On cpu there are 141 questions to train on and 200 to test, so intervals are wide,
    and the encoder is frozen, with its vectors cached.
overrides: [experiment=bert_att]
profile_overrides:
  demo: [pretraining=warm_start]
  cpu: [pretraining=warm_start]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: BLEU-4 and ROUGE-L, metrics: [bleu4, rouge_l], splits: [validation, test]}

rows:
  - {name: BERT_Att}
  - {name: word2vec, overrides: [encoder=word2vec]}
  - {name: one-way LSTM, overrides: [model.bidirectional=false]}
  - {name: no passage-to-question, overrides: [model.passage_to_question=false]}
  - {name: no question-to-passage, overrides: [model.question_to_passage=false]}
  - {name: no self-attention, overrides: [model.self_attention=false]}

claims:
  - text: BERT's vectors beat word2vec's
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: word2vec, column: test/rouge_l}
  - text: A Bi-LSTM beats an LSTM
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: one-way LSTM, column: test/rouge_l}
  - text: Attention from the passage to the question helps
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: no passage-to-question, column: test/rouge_l}
  - text: Attention from the question to the passage helps
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: no question-to-passage, column: test/rouge_l}
  - text: Self-attention helps
    higher: {row: BERT_Att, column: test/rouge_l}
    lower: {row: no self-attention, column: test/rouge_l}
