_target_: legal_nlp.papers.summarizer.bert_generator.BertGenerator
cut: 2500 # characters that are read of a judgment, where there is no first stage
top: 6 # units in an extract
characters: 500 # in an extract
source_length: 512 # tokens
max_length: 512 # of a summary

# Decoding: changing these retrains nothing.
search: best_first # or beam
beam_width: 4
min_length: 0
no_repeat: null # no run of this many tokens is written twice
