# @package _global_
# The full official data, and the paper's encoder and hyperparameters.
profile_name: paper
share_preparation: true
