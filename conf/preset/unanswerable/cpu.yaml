# @package _global_
augmentation:
  steps:
    questions:
      fit:
        model: {max_length: 192}
        optimizer: {lr: 1.0e-4, head_lr_scale: 10}
        trainer: {max_epochs: 20}
