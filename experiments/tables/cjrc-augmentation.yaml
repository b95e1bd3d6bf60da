title: "CJRC reader, table 2: generated unanswerable questions"
source: doi:10.13245/j.hust.220222
notes:
  - The paper's dev set is the validation split here.
  - >-
    The reader that answers the generated questions is the first row's, with seed 0. "With confidence" is an expected
    F1 of at least 0.5 by its own probabilities. As in the paper, no generated question is filtered out.
overrides: [experiment=cjrc]
profile_overrides:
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
  - name: without
    overrides: [augmentation=none]
    published:
      validation/paper_f1/span: 84.9
      validation/paper_f1/yes: 88.9
      validation/paper_f1/no: 78.0
      validation/paper_f1/unanswerable: 69.5
      validation/paper_f1: 81.5
      test/paper_f1/span: 85.0
      test/paper_f1/yes: 89.8
      test/paper_f1/no: 73.4
      test/paper_f1/unanswerable: 67.6
      test/paper_f1: 81.2
  - name: with generated questions
    overrides: [augmentation=unanswerable, augmentation.answered=count]
    published:
      validation/paper_f1/span: 82.9
      validation/paper_f1/yes: 81.8
      validation/paper_f1/no: 78.7
      validation/paper_f1/unanswerable: 81.9
      validation/paper_f1: 82.5
      test/paper_f1/span: 83.8
      test/paper_f1/yes: 82.1
      test/paper_f1/no: 77.0
      test/paper_f1/unanswerable: 80.4
      test/paper_f1: 82.7

claims:
  - text: Generated questions raise the paper's F1 on validation
    higher: {row: with generated questions, column: validation/paper_f1}
    lower: {row: without, column: validation/paper_f1}
    published: 1.0
  - text: Generated questions raise the paper's F1 on test
    higher: {row: with generated questions, column: test/paper_f1}
    lower: {row: without, column: test/paper_f1}
    published: 1.5
  - text: Unanswerable test questions gain over 10 points
    higher: {row: with generated questions, column: test/paper_f1/unanswerable}
    lower: {row: without, column: test/paper_f1/unanswerable}
    margin: 10
    published: 12.8
  - text: Span questions lose on test
    higher: {row: without, column: test/paper_f1/span}
    lower: {row: with generated questions, column: test/paper_f1/span}
    published: 1.2
  - text: Yes questions lose on test
    higher: {row: without, column: test/paper_f1/yes}
    lower: {row: with generated questions, column: test/paper_f1/yes}
    published: 7.7
