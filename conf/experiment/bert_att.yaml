# @package _global_
# BERT_Att: free-form answers from web pages, on DuReader.
# Its data, model, learning rate and epochs are in preset/bert_att/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: bert_att/${profile}

paper: bert_att
