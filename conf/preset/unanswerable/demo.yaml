# @package _global_
augmentation:
  steps:
    questions:
      fit:
        model: {max_length: 128}
        datamodule: {batch_size: 16}
        optimizer: {lr: 5.0e-3}
        trainer: {max_epochs: 6}
