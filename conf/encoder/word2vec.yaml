_target_: legal_nlp.nn.word2vec.Word2Vec
file: null # vectors in word2vec's text format; null: train them on the training text
width: 300
window: 5
epochs: 5
