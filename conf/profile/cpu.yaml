# @package _global_
# Real public data, at a size that two cores can train.
profile_name: cpu
profiles: null # the other files' sections, which have been read by now
