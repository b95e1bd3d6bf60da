_target_: legal_nlp.papers.bert_att.answers.Lead
characters: 200
