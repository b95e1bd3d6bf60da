title: "CJRC reader, table 3: adversarial training with FGM"
source: doi:10.13245/j.hust.220222
notes:
  - Both rows have the generated questions and the task pre-training.
  - The paper's dev set is the validation split here.
overrides: [experiment=cjrc, augmentation=unanswerable, pretraining=reading]
profile_overrides:
  demo: [trainer.max_epochs=4] # so that both rows converge
  cpu: [encoder=bert_base_chinese_3, recipe/cjrc=grid]
seeds: {demo: [0], cpu: [0, 1, 2], paper: [0, 1, 2]}

panels:
  - title: Official F1
    metrics: [f1]
    splits: [validation, test]
    subsets: &kinds [span, "yes", "no", unanswerable, all]
  - title: The paper's F1
    metrics: [paper_f1]
    splits: [validation, test]
    subsets: *kinds

rows:
  - name: without FGM
    overrides: [callbacks=none]
    published:
      validation/paper_f1/span: 86.5
      validation/paper_f1/yes: 90.1
      validation/paper_f1/no: 61.7
      validation/paper_f1/unanswerable: 82.5
      validation/paper_f1: 85.0
      test/paper_f1/span: 87.2
      test/paper_f1/yes: 91.9
      test/paper_f1/no: 61.3
      test/paper_f1/unanswerable: 82.3
      test/paper_f1: 85.6
  - name: with FGM
    overrides: [callbacks=fgm]
    published:
      validation/paper_f1/span: 87.0
      validation/paper_f1/yes: 88.3
      validation/paper_f1/no: 61.6
      validation/paper_f1/unanswerable: 85.3
      validation/paper_f1: 85.9
      test/paper_f1/span: 87.6
      test/paper_f1/yes: 89.6
      test/paper_f1/no: 64.6
      test/paper_f1/unanswerable: 83.9
      test/paper_f1: 86.2

claims:
  - text: FGM raises the paper's F1 on validation
    higher: {row: with FGM, column: validation/paper_f1}
    lower: {row: without FGM, column: validation/paper_f1}
    published: 0.9
  - text: FGM raises the paper's F1 on test
    higher: {row: with FGM, column: test/paper_f1}
    lower: {row: without FGM, column: test/paper_f1}
    published: 0.6
  - text: Span questions gain on test
    higher: {row: with FGM, column: test/paper_f1/span}
    lower: {row: without FGM, column: test/paper_f1/span}
    published: 0.4
  - text: Questions whose answer is no gain on test
    higher: {row: with FGM, column: test/paper_f1/no}
    lower: {row: without FGM, column: test/paper_f1/no}
    published: 3.3
  - text: Unanswerable questions gain on test
    higher: {row: with FGM, column: test/paper_f1/unanswerable}
    lower: {row: without FGM, column: test/paper_f1/unanswerable}
    published: 1.6
