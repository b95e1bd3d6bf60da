_target_: legal_nlp.papers.transformer_g.corpus.Cail2020File
root: ${paths.data}
file: cail2020/train.json # the only split that was released, so the paper profile has it too
validation_share: 0.1 # of the contexts
test_share: 0.1
split_seed: 0
drop_overlap: true # drop training contexts that repeat held-out ones
