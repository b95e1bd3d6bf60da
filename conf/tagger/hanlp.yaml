defaults:
  - rjieba
  - _self_

name: hanlp
