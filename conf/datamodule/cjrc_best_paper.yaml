defaults:
  - cjrc_paper
  - _self_

answers_anywhere: true # a window holds the answer wherever it has the answer's words
unfit: 0.04 # the share of the questions that are also asked of other cases, as unanswerable ones
near_misses: 0.3 # generated questions that fit the case but may have no answer in it, as a share of the labelled ones
fraction: 1.0 # the locator and the cues are fitted on all the judgments, whatever this is
