# @package _global_
# BERTSUM-XNTL: extract sentences of a judgment, and then write its summary from them.
defaults:
  - /model: xntl
  - /datamodule: generator
  - /data: sfzy_${profile}
  - /recipe/summarizer: ${profile}
  - _self_
  - override /first_stage: bertsum

paper: summarizer
