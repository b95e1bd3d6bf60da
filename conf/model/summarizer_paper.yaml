_target_: legal_nlp.papers.summarizer.module.Xntl
cut: 2500 # characters that are read of a judgment, where there is no first stage
top: 6 # sentences or clauses in an extract
characters: 500 # in an extract
source_length: 512 # tokens
max_length: 512 # tokens in a summary
freeze_encoder: false # train only the decoder, on the encoder's cached states
cache_states: true # false: a frozen encoder runs on each batch anew
width: 768
layers: 12
heads: 12
dropout: 0.1
segment: 128 # tokens
memory: 256 # tokens that a segment sees before itself
ycn: true
softmax: hierarchical # or flat
# Decoding: changing these retrains nothing.
search: best_first # or beam
beam_width: 4
min_length: 100 # XLNet's tokens are often whole words
no_repeat: 8 # no n-gram of this many tokens is repeated more often than the source repeats it; null: no limit
