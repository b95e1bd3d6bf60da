title: "TransformerG, beyond the paper: what each part is worth"
source: "TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022"
notes:
  - Each row changes one thing. The paper measures none of them.
  - TransformerG has our links between equal words, so the claims about all its edges are ours and not the paper's.
  - With no edges the layers, the nodes and the cross-attention all stay, and no node sees another.
  - >-
    On the cpu profile only the pre-training trains the encoder and the match embedding. So the row with no 2019 data
    lacks that training too, and its gap overstates what the data alone is worth.
  - On the cpu profile the encoder is frozen, and the first row to need its states pays for them in its minutes.
overrides: [experiment=transformer_g, pretraining=cail2019]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, encoder.frozen=1, recipe/transformer_g=grid]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1]}

rows:
  - {name: TransformerG, overrides: []}
  - {name: the three edge rules alone, overrides: [model.edges=literal]}
  - {name: no edges, overrides: [model.edges=none]}
  - {name: classic GAT, overrides: [model.graph_attention=additive]}
  - {name: first window alone, overrides: [model.truncate=true]}
  - {name: answers placed in the support, overrides: [datamodule.placement=support]}
  - {name: no 2019 data, overrides: [pretraining=none]}

claims:
  - text: "Ours: the graph's edges earn their keep"
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: no edges, column: validation/joint_f1}
  - text: "Ours: the edges help to find the support"
    higher: {row: TransformerG, column: validation/support_f1}
    lower: {row: no edges, column: validation/support_f1}
  - text: "Ours: the edges help to find the answer"
    higher: {row: TransformerG, column: validation/answer_f1}
    lower: {row: no edges, column: validation/answer_f1}
  - text: The paper's three rules help by themselves
    higher: {row: the three edge rules alone, column: validation/joint_f1}
    lower: {row: no edges, column: validation/joint_f1}
  - text: "Ours: links between equal words help"
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: the three edge rules alone, column: validation/joint_f1}
  - text: Dot-product attention beats the classic GAT
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: classic GAT, column: validation/joint_f1}
  - text: Sliding windows beat cutting the context
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: first window alone, column: validation/joint_f1}
  - text: Placing answers in the support beats their first occurrence
    higher: {row: answers placed in the support, column: validation/joint_f1}
    lower: {row: TransformerG, column: validation/joint_f1}
  - text: The 2019 data helps
    higher: {row: TransformerG, column: validation/joint_f1}
    lower: {row: no 2019 data, column: validation/joint_f1}
