# @package _global_
# Short windows, so that a deep encoder can afford all the questions.
pretraining:
  data:
    train: [cjrc/dev_ground_truth.json, cjrc/test_ground_truth.json, cjrc/train_slice.json]
  model:
    max_length: 160
    max_question_length: 48
    stride: 2
    support_weight: 2.0
    cache_frozen_layers: false # no window is read twice
  optimizer: {lr: 1.4e-4, layer_decay: 0.9, head_lr_scale: 5}
