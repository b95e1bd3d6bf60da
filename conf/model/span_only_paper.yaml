_target_: legal_nlp.papers.cjrc.module.SpanReader
max_length: 512
stride: 128
max_question_length: 32
windows_per_question: null
match_embedding: false
