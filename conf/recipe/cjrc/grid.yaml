# @package _global_
# With profile=cpu, for tables of many runs: one epoch. So short a run gains from a higher rate and from no dropout.
encoder: {dropout: 0.0}
optimizer: {lr: 2.0e-4, head_lr_scale: 5}
trainer: {max_epochs: 1}
