# @package _global_
# The paper gives the epochs only as "3, 4, 5, ...". The rest are BERT's usual values for reading.
defaults:
  - /data: transformer_g_cpu
  - /encoder: roberta_wwm_ext
  - /tagger: hanlp
  - /model: transformer_g_paper
  - /datamodule: transformer_g_paper
  - _self_
  - /recipe/transformer_g: null
  - /trainer: gpu

optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 5
