_target_: torch.optim.SGD
momentum: 0.9
