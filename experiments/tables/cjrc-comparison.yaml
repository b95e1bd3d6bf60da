title: "CJRC reader, table 4: against other models"
source: doi:10.13245/j.hust.220222
notes:
  - >-
    The paper quotes its baselines from other work, whose data was not the final release and whose F1 may be the
    official one. Here every row is trained and scored alike.
  - >-
    The span-only rows have no type head and no post-processing. They answer yes, no or nothing by pointing at a
    special token. The first stands on the profile's BERT, beside the paper's figure for BERT.
  - The reader is set against the span-only row with its own encoder, which in the paper is RoBERTa-wwm.
  - BiDAF takes its characters' vectors from the encoder's word embeddings, and has a type head.
overrides: [experiment=cjrc]
profile_overrides:
  cpu: [encoder=bert_base_chinese_3, recipe/cjrc=grid]
seeds: {demo: [0], cpu: [0], paper: [0, 1, 2]}

panels:
  - {title: Official F1 and the paper's, metrics: [f1, paper_f1], splits: [validation, test]}
  - {title: Official F1 by answer type, metrics: [f1], splits: [test], subsets: [span, "yes", "no", unanswerable]}

rows:
  - name: BiDAF
    overrides: [baseline=bidaf]
    published: {validation/paper_f1: 62.6, test/paper_f1: 62.74}
  - name: span-only
    overrides: [baseline=span_only]
    profile_overrides: {paper: [encoder.name=google-bert/bert-base-chinese, encoder.lowercase=true]}
    published: {validation/paper_f1: 75.4, test/paper_f1: 75.2}
  - name: span-only BERT-wwm
    overrides: [baseline=span_only, encoder.name=hfl/chinese-bert-wwm]
    profiles: [cpu, paper]
    published: {validation/paper_f1: 75.2, test/paper_f1: 75.4}
  - name: span-only BERT-wwm-ext
    overrides: [baseline=span_only, encoder.name=hfl/chinese-bert-wwm-ext]
    profiles: [cpu, paper]
    published: {validation/paper_f1: 76.0, test/paper_f1: 75.8}
  - name: span-only RoBERTa-wwm
    overrides: [baseline=span_only, encoder.name=hfl/chinese-roberta-wwm-ext]
    profiles: [cpu, paper]
    published: {validation/paper_f1: 79.1, test/paper_f1: 79.0}
  - name: the paper's reader
    overrides: []
    published: {validation/paper_f1: 81.5, test/paper_f1: 81.2}
  - name: the paper's reader with its three methods
    overrides: [augmentation=unanswerable, pretraining=reading, callbacks=fgm]
    published: {validation/paper_f1: 85.9, test/paper_f1: 86.2}

claims:
  - text: A pre-trained encoder beats BiDAF on test
    higher: {row: span-only, column: test/paper_f1}
    lower: {row: BiDAF, column: test/paper_f1}
    published: 12.46
  - text: RoBERTa-wwm beats BERT on test
    higher: {row: span-only RoBERTa-wwm, column: test/paper_f1}
    lower: {row: span-only, column: test/paper_f1}
    published: 3.8
  - text: The type head and post-processing beat span-only reading on test
    higher: {row: the paper's reader, column: test/paper_f1}
    lower: {row: span-only RoBERTa-wwm, column: test/paper_f1}
    published: 2.2
    profile_rows: # there the reader is on the plain row's encoder
      demo: {span-only RoBERTa-wwm: span-only}
      cpu: {span-only RoBERTa-wwm: span-only}
  - text: The three methods together raise the paper's F1 on test
    higher: {row: the paper's reader with its three methods, column: test/paper_f1}
    lower: {row: the paper's reader, column: test/paper_f1}
    published: 5.0
