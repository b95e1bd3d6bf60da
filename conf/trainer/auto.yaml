# Add any other Trainer argument with a plus: +trainer.limit_train_batches=10.
_target_: pytorch_lightning.Trainer
accelerator: auto # a CUDA GPU if there is one, else the CPU
devices: 1 # or a GPU by its number: [2]
gradient_clip_val: 1.0
log_every_n_steps: 10
