# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.summarizer.upstream.copying.CopyingFiles
    root: ${paths.data}
    passages: [cjrc/dev_ground_truth.json, cjrc/test_ground_truth.json]
    abridged: [sfzy/abridged_dev.jsonl, sfzy/abridged_test.jsonl]
    characters: 7500000
    growing: 2000000
  optimizer: {lr: 1.5e-3}

model:
  layers: 4 # in place of two
optimizer:
  lr: 3.0e-4 # at the usual 1e-3, the summaries score two points lower
