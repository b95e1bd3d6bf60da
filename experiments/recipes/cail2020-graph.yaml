title: Does TransformerG's entity graph help?
notes:
  - These are the first three rows of cail2020-modules, and they share its steps.
  - With no edges the layers, the nodes and the cross-attention all stay, and no node sees another.
  - On the cpu profile the encoder is frozen, and the first row to need its states pays for them in its minutes.
overrides: [experiment=transformer_g, pretraining=cail2019]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, encoder.frozen=1, recipe/transformer_g=grid]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1]}

rows:
  - {name: TransformerG}
  - {name: the three edge rules alone, overrides: [model.edges=literal]}
  - {name: no edges, overrides: [model.edges=none]}

claims:
  - text: The graph's edges earn their keep
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: no edges, column: validation/joint_f1}
  - text: Links between equal words help
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: the three edge rules alone, column: validation/joint_f1}
  - text: The paper's three rules help without them
    higher: {row: the three edge rules alone, column: validation/joint_f1}
    lower: {row: no edges, column: validation/joint_f1}
  - text: The edges help to find the support
    higher: {row: TransformerG, column: validation/support_f1}
    lower: {row: no edges, column: validation/support_f1}
  - text: The edges help to find the answer
    higher: {row: TransformerG, column: validation/answer_f1}
    lower: {row: no edges, column: validation/answer_f1}
