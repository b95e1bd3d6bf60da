_target_: legal_nlp.papers.bert_att.baselines.lead.Lead
characters: 200
