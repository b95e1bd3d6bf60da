title: "BERTSUM-XNTL, table 5 and figures 9 and 10: against other models"
source: 面向司法文书的抽取-生成式自动摘要模型
notes:
  - score is the competition's 0.2 rouge1 + 0.4 rouge2 + 0.4 rouge_l, all F-scores over characters.
  - unsupported is the share of the summaries' sums, terms, rates, dates and articles that their judgments lack.
  - On cpu, XNTL stands on frozen BERT layers, not on XLNet, and there are 364 short judgments in all.
  - The table's figures are lost. The paper gives its gains over the runner-up, and we set them beside BERT+SUMOPN.
  - The paper's ROUGE-1 and ROUGE-2 are recalls, which a longer summary raises, and its ROUGE-L is an F-score.
  - XNTL reads an extract of up to 500 characters. The one that is cut to 300 is as long as the heuristic baseline.
  - The curves are under teacher forcing, on validation. XNTL's loss includes that of its tags.
  - Figure 10's claims are judged at epoch 10. On cpu BERT trains for four epochs, so its claim is not measured there.
  - Figure 8's summaries are real text, so they stay in the runs folder, as examples.json in each row's test step.
overrides: [experiment=summarizer]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - {title: ROUGE and faithfulness, metrics: [rouge1, rouge2, rouge_l, score, unsupported], splits: [validation, test]}
  - {title: The paper's recalls, metrics: [rouge1_recall, rouge2_recall], splits: [validation, test]}
  - title: Token accuracy
    metrics: [accuracy]
    subsets: &epochs [epoch_1, epoch_2, epoch_3, epoch_4, epoch_6, epoch_10, epoch_18]
  - {title: Loss, metrics: [loss], subsets: *epochs}

rows:
  - {name: first 300 characters, overrides: [baseline=opening]}
  - {name: 300 from 本院认为, overrides: [baseline=holding]}
  - {name: TextRank, overrides: [baseline=textrank]}
  - {name: Pointer-Generator, overrides: [baseline=pointer_generator, encoder=word2vec]}
  - {name: CopyNet, overrides: [baseline=copynet, encoder=word2vec]}
  - {name: BERT, overrides: [baseline=bert_generator]}
  - {name: BERT+SUMOPN, overrides: [baseline=pointer_generator, encoder=word2vec, first_stage=bertsum]}
  - {name: extract cut to 300, overrides: [baseline=extract]}
  - name: extract that XNTL reads
    overrides: [baseline=extract, model.characters=500]
    profile_overrides: {demo: [model.top=3]}
  - {name: BERTSUM-XNTL}
  - {name: oracle, overrides: [baseline=oracle]}

plots:
  - name: figure-9
    title: Loss
    x: epoch
    column: validation/loss
    subsets: &curve {1: epoch_1, 2: epoch_2, 3: epoch_3, 4: epoch_4, 6: epoch_6, 10: epoch_10, 18: epoch_18}
  - {name: figure-10, title: Token accuracy, x: epoch, column: validation/accuracy, subsets: *curve}

claims:
  - text: It beats BERT+SUMOPN in ROUGE-1 recall
    higher: {row: BERTSUM-XNTL, column: test/rouge1_recall}
    lower: {row: BERT+SUMOPN, column: test/rouge1_recall}
    published: 5.8
  - text: It beats BERT+SUMOPN in ROUGE-2 recall
    higher: {row: BERTSUM-XNTL, column: test/rouge2_recall}
    lower: {row: BERT+SUMOPN, column: test/rouge2_recall}
    published: 1.2
  - text: It beats BERT+SUMOPN in ROUGE-L
    higher: {row: BERTSUM-XNTL, column: test/rouge_l}
    lower: {row: BERT+SUMOPN, column: test/rouge_l}
    published: 5.6
  - text: It beats TextRank
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: TextRank, column: test/score}
  - text: It beats the Pointer-Generator
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: Pointer-Generator, column: test/score}
  - text: It beats CopyNet
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: CopyNet, column: test/score}
  - text: It beats BERT
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: BERT, column: test/score}
  - text: Extracting first helps a pointer-generator
    higher: {row: BERT+SUMOPN, column: test/score}
    lower: {row: Pointer-Generator, column: test/score}
  - text: The other two-stage model beats TextRank
    higher: {row: BERT+SUMOPN, column: test/score}
    lower: {row: TextRank, column: test/score}
  - text: The other two-stage model beats CopyNet
    higher: {row: BERT+SUMOPN, column: test/score}
    lower: {row: CopyNet, column: test/score}
  - text: The other two-stage model beats BERT
    higher: {row: BERT+SUMOPN, column: test/score}
    lower: {row: BERT, column: test/score}
  - text: Its loss goes on falling after the fourth epoch
    higher: {row: BERTSUM-XNTL, column: validation/loss/epoch_4}
    lower: {row: BERTSUM-XNTL, column: validation/loss/epoch_10}
  - text: After the sixth epoch its token accuracy is above CopyNet's
    higher: {row: BERTSUM-XNTL, column: validation/accuracy/epoch_10}
    lower: {row: CopyNet, column: validation/accuracy/epoch_10}
  - text: After the sixth epoch its token accuracy is above BERT's
    higher: {row: BERTSUM-XNTL, column: validation/accuracy/epoch_10}
    lower: {row: BERT, column: validation/accuracy/epoch_10}
  - text: After the sixth epoch its token accuracy is above BERT+SUMOPN's
    higher: {row: BERTSUM-XNTL, column: validation/accuracy/epoch_10}
    lower: {row: BERT+SUMOPN, column: validation/accuracy/epoch_10}
  - text: "Ours: it beats the extract that it reads"
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: extract that XNTL reads, column: test/score}
  - text: "Ours: it beats its own extractor, cut to 300 characters"
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: extract cut to 300, column: test/score}
  - text: "Ours: it beats the 本院认为 rule"
    higher: {row: BERTSUM-XNTL, column: test/score}
    lower: {row: 300 from 本院认为, column: test/score}
