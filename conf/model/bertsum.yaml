_target_: legal_nlp.papers.summarizer.extractor.Bertsum
unit: sentence # or clause
cut: 2500 # characters that are read of a judgment; null: all
pooling: cls # or mean
freeze_encoder: false # train only what stands above it, on cached sentence vectors
width: 768
dropout: 0.1
