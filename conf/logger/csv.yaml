_target_: pytorch_lightning.loggers.CSVLogger
save_dir: ${paths.runs}/csv
name: null # null: the step's
