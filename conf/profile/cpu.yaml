# @package _global_
# Real public data, at a size that two cores can train.
profile_name: cpu
