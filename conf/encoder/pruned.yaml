# For a model with a teacher, whose BERT this is cut from.
_target_: legal_nlp.nn.sources.Pruned
kept_layers: ??? # the teacher's layers, counted from 0
intermediate_size: ??? # the feed-forward neurons that each keeps
