_target_: pytorch_lightning.loggers.TensorBoardLogger
save_dir: ${paths.runs}/tensorboard
name: null # null: the step's
