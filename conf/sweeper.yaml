# Apart from config.yaml, so that an experiment can choose another sweeper.
defaults:
  - override /hydra/sweeper: waves
