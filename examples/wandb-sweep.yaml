# A search that wandb's server steers: `wandb sweep examples/wandb-sweep.yaml`, and then the `wandb agent` line that it prints.
method: bayes
metric: {name: validation/f1, goal: maximize}
run_cap: 20
parameters:
  optimizer.lr: {distribution: log_uniform_values, min: 3.0e-4, max: 1.0e-2}
  callbacks: {values: [none, fgm]}
command: [legal-nlp, train, experiment=cjrc, profile=demo, "${args_no_hyphens}"]
