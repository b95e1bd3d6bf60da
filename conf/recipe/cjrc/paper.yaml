# @package _global_
# The paper gives none of these for its reader. They are BERT's usual values for reading tasks.
datamodule:
  batch_size: 16
optimizer:
  lr: 3.0e-5
trainer:
  max_epochs: 3
