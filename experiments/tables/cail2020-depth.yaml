title: "TransformerG, tables 3 to 5: layers and epochs"
source: "TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022"
notes:
  - Each row is one run of five epochs, scored on validation after each. All start from the 2019 data.
  - >-
    On a frozen encoder the baseline trains only linear heads, so any layer should beat it. cail2020-modules says
    whether the graph is what helps.
  - On the cpu profile the encoder is frozen, and the first row to need its states pays for them in its minutes.
overrides: [experiment=transformer_g, pretraining=cail2019, trainer.max_epochs=5]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, encoder.frozen=1, recipe/transformer_g=grid]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Answer F1, metrics: [answer_f1], subsets: &epochs [epoch_1, epoch_2, epoch_3, epoch_4, epoch_5]}
  - {title: Support F1, metrics: [support_f1], subsets: *epochs}
  - {title: Joint F1, metrics: [joint_f1], subsets: *epochs}

rows:
  - {name: official baseline, overrides: [baseline=official]}
  - {name: 1 layer, overrides: [model.layers=1]}
  - {name: 2 layers, overrides: [model.layers=2]}
  - {name: 3 layers, overrides: [model.layers=3]}
  - {name: 4 layers, overrides: [model.layers=4]}

plots:
  - name: depth
    title: TransformerG's layers, by epoch
    x: epoch
    column: validation/joint_f1
    subsets: {1: epoch_1, 2: epoch_2, 3: epoch_3, 4: epoch_4, 5: epoch_5}

claims:
  - text: One layer already beats the baseline
    higher: {row: 1 layer, column: validation/joint_f1/epoch_5}
    lower: {row: official baseline, column: validation/joint_f1/epoch_5}
  - text: After one epoch, four layers beat one
    higher: {row: 4 layers, column: validation/joint_f1/epoch_1}
    lower: {row: 1 layer, column: validation/joint_f1/epoch_1}
  - text: After two epochs, four layers beat one
    higher: {row: 4 layers, column: validation/joint_f1/epoch_2}
    lower: {row: 1 layer, column: validation/joint_f1/epoch_2}
  - text: After three epochs, two layers beat four
    higher: {row: 2 layers, column: validation/joint_f1/epoch_3}
    lower: {row: 4 layers, column: validation/joint_f1/epoch_3}
  - text: After four epochs, two layers beat four
    higher: {row: 2 layers, column: validation/joint_f1/epoch_4}
    lower: {row: 4 layers, column: validation/joint_f1/epoch_4}
  - text: After five epochs, two layers beat one
    higher: {row: 2 layers, column: validation/joint_f1/epoch_5}
    lower: {row: 1 layer, column: validation/joint_f1/epoch_5}
  - text: After five epochs, two layers beat three
    higher: {row: 2 layers, column: validation/joint_f1/epoch_5}
    lower: {row: 3 layers, column: validation/joint_f1/epoch_5}
  - text: After five epochs, two layers beat four
    higher: {row: 2 layers, column: validation/joint_f1/epoch_5}
    lower: {row: 4 layers, column: validation/joint_f1/epoch_5}
  - text: Two layers gain more on answers than on support
    higher: {row: 2 layers, minus: official baseline, column: validation/answer_f1/epoch_5}
    lower: {row: 2 layers, minus: official baseline, column: validation/support_f1/epoch_5}
