_target_: legal_nlp.nn.sources.Pruned
kept_layers: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10] # of the teacher's, counted from 0
intermediate_size: 768 # the feed-forward neurons that each layer keeps
