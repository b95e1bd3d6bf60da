# @package _global_
# The paper gives the epochs only as "3, 4, 5, ...". The rest are BERT's usual values for reading tasks.
tagger:
  name: hanlp
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 5
