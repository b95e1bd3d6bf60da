# @package _global_
# With profile=cpu, for several seeds on two cores: the encoder's upper layers train, on the cached states of its lower two.
encoder: {frozen: 2}
model: {cache_frozen_layers: true}
trainer: {limit_val_batches: 0} # the run's last step scores validation anyway
