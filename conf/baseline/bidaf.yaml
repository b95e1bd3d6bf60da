# @package _global_
# For experiment=cjrc: BiDAF.
defaults:
  - /preset/bidaf: ${profile}
  - override /model: bidaf_${profile}
  - override /datamodule: bidaf_${profile}
