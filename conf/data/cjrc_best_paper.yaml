defaults:
  - cjrc_paper
  - _self_

cail2020: cail2020/train.json
