# @package _global_
# TransformerG: multi-hop reading with supporting sentences, on CAIL2020.
# Its data, model, learning rate and epochs are in preset/transformer_g/PROFILE.yaml. Keys that are set here win over those.
defaults:
  - override /preset: transformer_g/${profile}

paper: transformer_g
