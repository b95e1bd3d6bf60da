title: "CJRC reader, figure 3: task pre-training, by the share of the training data"
source: doi:10.13245/j.hust.220222
notes:
  - A share is of the training judgments, each with its own and its generated questions. The epochs stay the same.
  - The paper does not say which split its figure shows. This is validation.
overrides: [experiment=cjrc, augmentation=unanswerable]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, recipe/cjrc=grid]
seeds: {demo: [0], cpu: [0], paper: [0, 1, 2]}

panels:
  - {title: Official F1 and the paper's, metrics: [f1, paper_f1]}

rows:
  - {name: plain 20%, overrides: [pretraining=none, datamodule.fraction=0.2]}
  - {name: plain 40%, overrides: [pretraining=none, datamodule.fraction=0.4]}
  - {name: plain 60%, overrides: [pretraining=none, datamodule.fraction=0.6]}
  - {name: plain 80%, overrides: [pretraining=none, datamodule.fraction=0.8]}
  - {name: plain 100%, overrides: [pretraining=none, datamodule.fraction=1.0]}
  - {name: pre-trained 20%, overrides: [pretraining=reading, datamodule.fraction=0.2]}
  - {name: pre-trained 40%, overrides: [pretraining=reading, datamodule.fraction=0.4]}
  - {name: pre-trained 60%, overrides: [pretraining=reading, datamodule.fraction=0.6]}
  - {name: pre-trained 80%, overrides: [pretraining=reading, datamodule.fraction=0.8]}
  - {name: pre-trained 100%, overrides: [pretraining=reading, datamodule.fraction=1.0]}

plots:
  - name: figure-3
    title: Task pre-training, by the share of the training data
    x: training judgments (%)
    column: validation/paper_f1
    lines:
      plain: {20: plain 20%, 40: plain 40%, 60: plain 60%, 80: plain 80%, 100: plain 100%}
      pre-trained: {20: pre-trained 20%, 40: pre-trained 40%, 60: pre-trained 60%, 80: pre-trained 80%, 100: pre-trained 100%}

claims:
  - text: Pre-training gains more on 20% of the data than on all of it
    higher: {row: pre-trained 20%, minus: plain 20%, column: validation/paper_f1}
    lower: {row: pre-trained 100%, minus: plain 100%, column: validation/paper_f1}
  - text: 40% of the data with pre-training beats all of it without
    higher: {row: pre-trained 40%, column: validation/paper_f1}
    lower: {row: plain 100%, column: validation/paper_f1}
  - text: On all the data, pre-training raises the paper's F1
    higher: {row: pre-trained 100%, column: validation/paper_f1}
    lower: {row: plain 100%, column: validation/paper_f1}
    published: 2.72
