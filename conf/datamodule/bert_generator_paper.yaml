defaults:
  - summarizer_paper
  - _self_

batch_size: 8
