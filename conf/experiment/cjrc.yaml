# @package _global_
# The CJRC reader (doi:10.13245/j.hust.220222).
defaults:
  - /model: cjrc_reader
  - /datamodule: cjrc
  - /data: cjrc_${profile}
  - /recipe/cjrc: ${profile}
  - _self_

paper: cjrc
