# @package _global_
# The paper has no warm start, and with all of DuReader there is no need of one.
defaults:
  - cpu
