title: A stored table of a user's own model
overrides: [data.train=4, data.validation=2, data.test=2, encoder.width=8, encoder.layers=1, precision=fp32, logger=none]
panels:
  - {title: F1, metrics: [f1]}
rows:
  - {name: weighted, overrides: [model._target_=stored_idea.Weighted, +model.weight=2]}
