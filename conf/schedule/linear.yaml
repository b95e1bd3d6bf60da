_target_: null # after the warm-up, a straight line down to zero
