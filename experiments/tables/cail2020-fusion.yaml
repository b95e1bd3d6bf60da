title: "TransformerG, table 6: who queries whom"
source: "TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022"
notes:
  - In G the text queries the graph, in GO the graph queries the text, and in GC both do.
  - The paper validates on a fifth of the training file, and we on a tenth.
  - On the cpu profile the encoder is frozen, and the first row to need its states pays for them in its minutes.
overrides: [experiment=transformer_g, pretraining=cail2019]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, encoder.frozen=1, recipe/transformer_g=grid]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1]}

rows:
  - {name: G, overrides: [model.fusion=G]}
  - {name: GO, overrides: [model.fusion=GO]}
  - {name: GC, overrides: [model.fusion=GC]}

claims:
  - text: GC beats G
    higher: {row: GC, column: validation/joint_f1}
    lower: {row: G, column: validation/joint_f1}
  - text: GC beats GO
    higher: {row: GC, column: validation/joint_f1}
    lower: {row: GO, column: validation/joint_f1}
