title: "TransformerG, figure 4: the contexts' lengths"
source: "TransformerG:基于层级图结构与文本注意力机制的法律文本多跳阅读理解, 中文信息学报 36(11), 2022"
notes:
  - Each question is counted by the characters of its context. BERT reads 512 tokens, the question's included.
  - The paper's figure is of the whole training file, which our splits divide. Its numbers are lost.
overrides: [experiment=transformer_g]
counts: [questions, length_to_256, length_to_512, length_to_768, length_to_1024, length_over_1024]
rows:
  - {name: train, split: train}
  - {name: validation, split: validation}
  - {name: test, split: test}
