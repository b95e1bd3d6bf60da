_target_: legal_nlp.papers.summarizer.corpus.SummaryFile
root: ${paths.data}
file: sfzy/laiw_legal_js.jsonl
validation_share: 0.15
test_share: 0.2
split_seed: 0
test: null # a file to test on, in place of that share
abridged: [] # files of abridged pairs, on which the generator trains as well
