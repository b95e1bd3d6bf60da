defaults:
  - cjrc_paper
  - _self_

answers_anywhere: true # a window holds the answer wherever it has the answer's words
unfit: 0.1 # the share of the questions that are also asked of other cases, as unanswerable ones
fraction: 1.0 # the locator and the cues are fitted on all the judgments, whatever this is
