# @package _global_
pretraining:
  data:
    _target_: legal_nlp.papers.summarizer.upstream.copying.CopyingFiles
    root: ${paths.data}
    passages: [cjrc/dev_ground_truth.json, cjrc/test_ground_truth.json]
    abridged: [sfzy/abridged_dev.jsonl, sfzy/abridged_test.jsonl]
    characters: 2500000
  optimizer: {lr: 2.0e-3}
