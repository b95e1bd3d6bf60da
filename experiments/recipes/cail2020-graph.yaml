title: What the graph adds to our strongest reader for CAIL2020
notes:
  - Each row is pre-trained and then trained as itself, on the same questions, labels and windows.
  - With no edges the layers, the nodes and the cross-attention all stay, and no node sees another.
  - >-
    The claims pool validation and test, as was decided before the two lower rows were run. The recipe had one fit
    with the graph and none without, and no row's settings were tuned at this depth.
  - On the cpu profile the minutes leave out the frozen layers' states, if another run has cached them.
overrides: [experiment=transformer_g_best]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: Official F1, metrics: [answer_f1, support_f1, joint_f1], splits: [validation, test, held_out]}

rows:
  - {name: TransformerG}
  - {name: no edges, overrides: [model.edges=none]}
  - name: official baseline
    overrides:
      - baseline=official
      - pretraining=cail2019_support_official
      - model.match_embedding=true
      - model.inherit_heads=true
      - model.support_holds_answer=true
    profile_overrides:
      cpu: [model.stride=8, model.cache_frozen_layers=true]

claims:
  - text: TransformerG beats the official baseline on the same data
    higher: {row: TransformerG, column: held_out/joint_f1}
    lower: {row: official baseline, column: held_out/joint_f1}
  - text: It finds the support better than the baseline
    higher: {row: TransformerG, column: held_out/support_f1}
    lower: {row: official baseline, column: held_out/support_f1}
  - text: It finds the answer better than the baseline
    higher: {row: TransformerG, column: held_out/answer_f1}
    lower: {row: official baseline, column: held_out/answer_f1}
  - text: The graph's edges raise the joint score
    higher: {row: TransformerG, column: held_out/joint_f1}
    lower: {row: no edges, column: held_out/joint_f1}
  - text: The edges help to find the support
    higher: {row: TransformerG, column: held_out/support_f1}
    lower: {row: no edges, column: held_out/support_f1}
