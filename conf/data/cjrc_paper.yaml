defaults:
  - cjrc_cpu
  - _self_

train: cjrc/big_train_data.json
validation: cjrc/dev_ground_truth.json
questions_per_judgment: null
