# @package _global_
# The paper gives no learning rate, batch size or epochs for its reader. These are BERT's usual values for reading.
defaults:
  - /data: cjrc_paper
  - /encoder: roberta_wwm_ext
  - /model: cjrc_paper
  - /datamodule: cjrc_paper
  - _self_
  - /recipe/cjrc: null
  - /trainer: gpu

optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 3
