_target_: legal_nlp.papers.cjrc.corpus.CjrcFiles
root: ${paths.data}
train: cjrc/dev_ground_truth.json
validation: null # null: hold out a share of the training judgments
validation_share: 0.2
split_seed: 0
test: cjrc/test_ground_truth.json
questions_per_judgment: ${oc.select:'question_limits[${.train}]',null} # to train on; null: all. See config.yaml
drop_overlap: true # drop training judgments that repeat held-out ones
cail2020: null # a CAIL2020 reading file to train on as well
more: [] # CJRC files to train on as well
laiw: null # LAiW's file of CJRC questions, to train on as well
