# @package _global_
# cjrc_best's own fit, so one that is trained already is reused. It takes the job's data and devices.
defaults:
  - /preset@teacher: cjrc_best/${profile}
  - _self_
  - override /data@teacher.data: null
  - override /trainer@teacher.trainer: null

teacher:
  seed: 0 # so that the student's seeds share it
  optimizer: {_target_: torch.optim.AdamW}
