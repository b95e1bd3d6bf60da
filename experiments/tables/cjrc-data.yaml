title: "CJRC reader, table 1: the data"
source: doi:10.13245/j.hust.220222
notes:
  - A question's kind is that of its first reference.
overrides: [experiment=cjrc]
counts: [documents, questions, unanswerable, yes_or_no]
rows:
  - name: train
    split: train
    published: {questions: 40000, unanswerable: 1901, yes_or_no: 5108}
  - name: validation
    split: validation
    published: {questions: 6000, unanswerable: 1246, yes_or_no: 655}
  - name: test
    split: test
    published: {questions: 6000, unanswerable: 1262, yes_or_no: 637}
