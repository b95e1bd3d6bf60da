defaults:
  - summarizer_demo
