defaults:
  - summarizer_paper
