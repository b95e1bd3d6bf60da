title: A stored table
overrides: [data.train=4, data.validation=2, encoder.width=8, encoder.layers=1, precision=fp32, logger=none]
panels:
  - {title: F1, metrics: [f1]}
rows:
  - {name: reader, overrides: [calibrate=true]}
