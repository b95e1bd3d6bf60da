defaults:
  - copynet_paper
  - _self_

batch_size: 16
