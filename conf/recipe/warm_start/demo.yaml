data:
  _target_: legal_nlp.papers.bert_att.warm_start.DemoArticles
