title: "TransformerG, table 7: ensembles"
source: "TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022"
notes:
  - An ensemble averages the probabilities of models that differ in their seed.
  - >-
    The paper's GC ensemble has six models of four layers, and so has each ensemble on the paper profile. On demo and
    cpu each has two models of two layers.
  - The paper scores its ensembles on the competition's hidden set, and we on validation.
  - On cpu the single models have the configs of cail2020-fusion, so only their seeds and precision can set them apart.
  - The paper's GC ensemble was too large to submit. That it would have won is the paper's belief, not its result.
  - On the cpu profile the encoder is frozen, and the first row to need its states pays for them in its minutes.
overrides: [experiment=transformer_g, pretraining=cail2019]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, encoder.frozen=1, recipe/transformer_g=grid]
  paper: [model.layers=4]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1]}

rows:
  - {name: G, overrides: [model.fusion=G]}
  - {name: G ensemble, overrides: [model.fusion=G, ensemble=2], profile_overrides: &six {paper: [ensemble=6]}}
  - {name: GO, overrides: [model.fusion=GO]}
  - {name: GO ensemble, overrides: [model.fusion=GO, ensemble=2], profile_overrides: *six}
  - {name: GC, overrides: [model.fusion=GC]}
  - {name: GC ensemble, overrides: [model.fusion=GC, ensemble=2], profile_overrides: *six}

claims:
  - text: An ensemble of G beats one model
    higher: {row: G ensemble, column: validation/joint_f1}
    lower: {row: G, column: validation/joint_f1}
  - text: An ensemble of GO beats one model
    higher: {row: GO ensemble, column: validation/joint_f1}
    lower: {row: GO, column: validation/joint_f1}
  - text: An ensemble of GC beats one model
    higher: {row: GC ensemble, column: validation/joint_f1}
    lower: {row: GC, column: validation/joint_f1}
  - text: GC's ensemble beats G's
    higher: {row: GC ensemble, column: validation/joint_f1}
    lower: {row: G ensemble, column: validation/joint_f1}
  - text: GC's ensemble beats GO's
    higher: {row: GC ensemble, column: validation/joint_f1}
    lower: {row: GO ensemble, column: validation/joint_f1}
