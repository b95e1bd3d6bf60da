_target_: legal_nlp.nn.sources.FromScratch
width: 64
layers: 2
heads: 4
dropout: 0.0
lora: null
