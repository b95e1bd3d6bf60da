defaults:
  - cail2020_cpu
