# @package _global_
# For a baseline that serves every experiment. It starts from none of the keys of the experiment's own model.
model: null
datamodule: null
calibrate: false
ensemble: 1
