# @package _global_
augmentation:
  steps:
    questions:
      fit:
        model: {max_length: 512}
        optimizer: {lr: 1.0e-5}
        trainer: {max_epochs: 20}
