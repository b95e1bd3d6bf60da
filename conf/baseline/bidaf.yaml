# @package _global_
defaults:
  - /recipe/bidaf: ${profile}
  - override /model: bidaf
