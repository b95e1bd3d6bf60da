# @package _global_
# With profile=cpu, for tables of many runs: narrow layers on the cached states of a frozen encoder.
model: {freeze_encoder: true, width: 128}
trainer: {max_epochs: 2}
