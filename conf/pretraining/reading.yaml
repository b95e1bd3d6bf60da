# @package _global_
# Section 1.3 of the CJRC reader: span questions on general text first. Only the encoder carries over.
defaults:
  - /model@pretraining.model: span_only_paper
  - /datamodule@pretraining.datamodule: cjrc_paper
  - _self_
  - /preset/reading: ${profile}

pretraining:
  seed: 0 # so that the reader's seeds share it
  data:
    target: ${data}
  datamodule: {drop_missed: true}
  optimizer: {_target_: torch.optim.AdamW}
