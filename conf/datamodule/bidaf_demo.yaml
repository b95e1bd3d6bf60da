defaults:
  - cjrc_paper
