title: "TransformerG, table 2: against the official baseline"
source: "TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022"
notes:
  - The competition's test set was never released. Validation and test here are parts of its training file.
  - >-
    The baselines' published figures are from the organisers' README, on a split that it does not name. The paper's
    text gives only its gains, over a baseline on another split, so the two do not add up.
  - On the cpu profile the first run to need the frozen layers' states pays for them in its minutes.
overrides: [experiment=transformer_g]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, encoder.frozen=2, encoder.dropout=0.0, recipe/transformer_g=comparison]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1], splits: [validation, test]}
  - {title: Joint F1 by answer type, metrics: [joint_f1], splits: [test], subsets: [span, "yes", "no", unknown]}

rows:
  - name: official baseline
    overrides: [baseline=official]
    published: {test/answer_f1: 68.22, test/support_f1: 54.01, test/joint_f1: 37.01}
  - name: official baseline with the 2019 data
    overrides: [baseline=official, pretraining=cail2019]
    published: {test/answer_f1: 75.45, test/support_f1: 58.14, test/joint_f1: 45.43}
  - name: TransformerG with the 2019 data
    overrides: [pretraining=cail2019]

claims:
  - text: TransformerG beats the official baseline in answer F1
    higher: {row: TransformerG with the 2019 data, column: test/answer_f1}
    lower: {row: official baseline, column: test/answer_f1}
    published: 14.61
  - text: TransformerG beats the official baseline in support F1
    higher: {row: TransformerG with the 2019 data, column: test/support_f1}
    lower: {row: official baseline, column: test/support_f1}
    published: 9.37
  - text: TransformerG beats the official baseline in joint F1
    higher: {row: TransformerG with the 2019 data, column: test/joint_f1}
    lower: {row: official baseline, column: test/joint_f1}
    published: 17.33
  - text: Its gain is larger on answers than on support
    higher: {row: TransformerG with the 2019 data, minus: official baseline, column: test/answer_f1}
    lower: {row: TransformerG with the 2019 data, minus: official baseline, column: test/support_f1}
    published: 5.24
  - text: "Ours: it beats the baseline in joint F1 when both have the 2019 data"
    higher: {row: TransformerG with the 2019 data, column: test/joint_f1}
    lower: {row: official baseline with the 2019 data, column: test/joint_f1}
