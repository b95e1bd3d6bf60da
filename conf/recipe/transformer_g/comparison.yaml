# @package _global_
# With profile=cpu, for many runs that train the encoder's upper layers, on the cached states of encoder.frozen's.
model: {cache_frozen_layers: true, width: 128}
trainer: {limit_val_batches: 0} # the run's last step scores validation anyway
