# @package _global_
# BERT_Att: free-form answers from web pages, on DuReader.
defaults:
  - /model: bert_att
  - /datamodule: dureader
  - /data: dureader_${profile}
  - /recipe/bert_att: ${profile}
  - _self_

paper: bert_att
