# Later entries win, and keys that are typed on the command line win over them all. docs/training.md explains.
defaults:
  - _self_
  - sweeper
  - preset: default/${profile} # the experiment chooses its own: the data, encoder, model and trainer for this profile
  - optimizer: adamw
  - schedule: linear
  - callbacks: none
  - logger: wandb
  - augmentation: none
  - pretraining: none
  - teacher: none
  - first_stage: none
  - noise: none
  - experiment: cjrc
  - baseline: none
  - profile: demo # last, or Hydra cannot resolve ${profile} in the others
  - override hydra/job_logging: stderr
  - override hydra/hydra_logging: stderr

own_data: null # a labelled file of yours, which takes the place of `data`
start_from: null # a saved model to go on training, by its folder or name; or a transformers reader
name: null # for the finished model, in place of its folder

seed: 0
test: false # also score the test split
calibrate: false # fit the confidence to the validation scores, and report scores against coverage
ensemble: 1 # average the probabilities of this many models, which differ in their seed
share_preparation: false # make word2vec's vectors and DuReader's examples once, for all rows and seeds
precision: auto # auto, fp32, bf16 or fp16
threads: null # null: the cores that this process has
evaluation_tokens: 16384 # the most in a batch that is scored, padding counted. Lower it to save memory
checkpoint_seconds: 120
force: false # make this job's own steps again, although they are finished
keep_runs: false # your edits to the code alter no result, so keep the steps that were made before them

optimizer: # for whichever class is chosen. Its other keys are that class's arguments
  lr: 3.0e-5
  head_lr_scale: 1.0 # the learning rate outside the encoder, as a multiple of lr
  layer_decay: 1.0 # an encoder layer's learning rate, as a multiple of that of the layer above
  weight_decay: 0.01 # of matrices, and not of biases and norms
  warmup: 0.1 # the share of the steps in which the learning rate rises

trainer: # what presets set. These are not in trainer/, so that choosing trainer=cpu keeps the preset's values
  max_epochs: 1
  accumulate_grad_batches: 1

# Read by callbacks=fgm. It is here so that one override serves a sweep with and without FGM.
fgm:
  epsilon: 1.0

# The public training files that a recipe reads only in part. Any other file, such as yours, is read whole.
question_limits:
  # For each judgment. Its sixth is unanswerable, and without it they are as scarce as in the paper's training set.
  cjrc/dev_ground_truth.json: 5
  # In all, for bert_att_best, whose few weights gain little from more.
  dureader/search.train.json: 5000
  dureader/dureader_raw.zip/raw/trainset/search.train.json: 5000

paths:
  data: ${oc.env:LEGAL_NLP_DATA,data}
  runs: ${oc.env:LEGAL_NLP_RUNS,runs}

# Set by `legal-nlp table`, and the row by `train` too, to name and group the wandb runs.
table: null
row: null
# Set by a sweep: its id, the one upstream step that a job is to make, and the precision that all its jobs take.
sweep: null
only_step: null
auto_precision: null

hydra:
  job:
    name: train
  output_subdir: null # each step's folder has its config.yaml
  run:
    dir: ${paths.runs}/logs/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: ${paths.runs}/logs/${now:%Y-%m-%d_%H-%M-%S_%f}
  help:
    app_name: legal-nlp train
    template: |
      usage: legal-nlp train [-m] [--config-dir FOLDER] [experiment=NAME] [profile=NAME] [GROUP=OPTION]... [KEY=VALUE]...

      Train a model and score it. With -m, train every combination of comma-separated values.
      docs/training.md explains the keys, and --hydra-help lists Hydra's own flags.

      Groups. Choose an option as GROUP=OPTION. The presets follow from the experiment and the profile.

      $APP_CONFIG_GROUPS
      Keys, with their values for this command. Change one as KEY=VALUE, or add one as +KEY=VALUE.

      $CONFIG
