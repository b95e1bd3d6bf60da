_target_: torch.optim.lr_scheduler.OneCycleLR
pct_start: 0.3 # the share of the steps in which it rises, in place of optimizer.warmup
