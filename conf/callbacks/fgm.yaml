fgm:
  _target_: legal_nlp.training.fgm.FGM
  epsilon: ${fgm.epsilon}
  embedding: null # its path, in a model with several
