defaults:
  - copynet_paper
