# @package _global_
# For any experiment: another system's output. docs/other-systems.md explains.
defaults:
  - /system: any
  - _self_
  - override /pretraining: none
  - override /first_stage: none

model:
  _target_: legal_nlp.systems.predictions.Predictions
  file: ??? # in the task's submission format, or JSON of {id: answer}
  split: null # validation or test; null: told by its ids and its answers
  read_words: false # read 是, 否 and 无法回答 as yes, no and no answer
  fixed: false # take this output for the whole system, and not for one of its seeds
