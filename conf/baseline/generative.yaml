# @package _global_
# For any experiment: fine-tune an encoder-decoder or a decoder. docs/other-systems.md explains.
defaults:
  - /system: any
  - /prompts: chinese
  - _self_
  - override /pretraining: none
  - override /first_stage: none

model:
  _target_: legal_nlp.systems.generative.Generative
  paper: ${paper}
  name: ??? # on Hugging Face, or a folder
  revision: null
  prompt: ${oc.select:prompts.${paper},''} # with {text} and {question}
  lora: ${oc.select:encoder.lora,null} # the rank; null: train all the weights
  max_length: null # tokens of a prompt; null: 1024, or as many as the model has room for
  max_new_tokens: null # tokens of a reply; null: 128 for a span, and 512 for free text
  num_beams: 1 # changing this retrains nothing
datamodule:
  _target_: legal_nlp.systems.generative.GenerativeDataModule
  batch_size: 4
optimizer:
  lr: 1.0e-4
  head_lr_scale: 1.0
  layer_decay: 1.0
  weight_decay: 0.01
trainer:
  max_epochs: 3
