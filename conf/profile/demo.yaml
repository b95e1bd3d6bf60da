# @package _global_
# Fictional cases and a tiny encoder: no network, and minutes on two cores.
profile_name: demo
