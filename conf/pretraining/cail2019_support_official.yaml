# @package _global_
# For baseline=official: the questions, labels and windows of cail2019_support, with the baseline's own heads.
defaults:
  - cail2019
  - _self_
  - optional /preset/cail2019_support: ${profile}

pretraining:
  data: {pseudo_support: true}
  datamodule: {placement: support}
