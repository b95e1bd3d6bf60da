# hydra/launcher=submitit_slurm, with what one job of the paper profile needs. Change a value as hydra.launcher.KEY=...
defaults:
  - submitit_slurm
  - _self_

partition: null
gpus_per_node: 1 # as many as trainer.devices
nodes: 1 # as many as trainer.num_nodes
tasks_per_node: 1 # Lightning starts a node's further processes
cpus_per_task: 4
mem_gb: 32
timeout_min: 1440
max_num_timeout: 30 # requeues at the time limit. A pre-empted job is always requeued
signal_delay_s: 120 # the warning, in which the job saves
