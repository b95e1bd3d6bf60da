_target_: legal_nlp.papers.cjrc.module.Bidaf
max_length: 512
stride: 128
max_question_length: 32
windows_per_question: null
match_embedding: false
width: 100 # of one LSTM direction
dropout: 0.2
n_best: 20
max_answer_length: 55
